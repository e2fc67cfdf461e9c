"""The usual names of columns, in lower case."""

import re

TEXTS = {
    *("text", "texts", "sentence", "review", "content", "body", "comment", "message", "tweet", "document"),
    *("abstract", "paragraphs", "tokens", "文本", "正文", "内容", "评论", "句子"),
}
LABELS = {
    *("label", "labels", "class", "category", "categories", "target", "sentiment", "polarity", "intent", "topic"),
    *("tag", "tags", "emotion", "emoji", "y", "标签", "类别", "分类", "情感"),
}
WORDS = re.compile(r"(stop[ _-]?)?words?|terms?|tokens?|phrases?|keywords?|词|词语|词条|术语|停用词|关键词")
TITLES = re.compile(r"([\w ]*[ _-])?name|text|\w*名称")
ITEMS = re.compile(
    r"(item|product|article|sku|asin|isbn|ean|upc|gtin)s?([ _.-]?(id|no|number|code))?|(商品|产品)(id|编号|编码)?|货号"
)
BASKETS = re.compile(rf"{ITEMS.pattern}|baskets?|cart|playlist|tracks|songs|movies|pages")
SCORES = re.compile(r"(.*[ _])?(score|similarity|sim|relatedness|rating)|gold|simlex\w*|.*\b(mean|average)\b.*")
IDS = re.compile(r"ids?|code|编号|编码")
COUNTS = re.compile(r"freq(uency)?|counts?|qty|quantity|词频|频率|数量|库存")
ROW_NUMBERS = re.compile(r"|index|unnamed: [\d.]+|\.\.\.1|__index_level_\d+__|序号")  # As pandas and R name them.
KEYS = re.compile("|".join(names.pattern for names in (WORDS, ITEMS, IDS)))
