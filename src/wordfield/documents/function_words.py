"""Words that say nothing of a subject. They name no topic, and no document is found by them alone."""

_ENGLISH = """
a an the this that these those each every either some any all both such other another own same much many more most
i me my mine myself we us our ours you your yours he him his she her hers it its itself they them their theirs
who whom whose which what when where why how there here
am is are was were be been being have has had having do does did doing will would shall should can could may might must
i'm i've i'd i'll it's that's what's there's he's she's we're we've you're they're
isn't aren't wasn't weren't haven't hasn't hadn't don't doesn't didn't won't wouldn't can't cannot couldn't shouldn't
of to in on at by for with from into onto about as than over under up down out off after before between through during
and or but nor so if because while though although whether then also too very just only still yet again not no
please hi hello thanks dear said says
"""
_CHINESE = """
的 地 得 了 着 过 吗 呢 吧 啊 呀 么 之 是 在 有 和 与 及 或 而 但 就 也 都 还 又 很 太 更 最
被 把 将 对 为 从 向 于 以 给 等 个 不 没
我 你 您 他 她 它 这 那 其 该 谁 哪 我们 你们 他们 它们 自己
这个 那个 这些 那些 这样 一个 一些 什么 怎么 怎样 如何 为什么 哪些 哪里
因为 所以 但是 如果 虽然 而且 以及 或者 还是 就是 不是 没有 已经 可以 可能 应该 对于 关于 请问
"""
FUNCTION_WORDS = frozenset((_ENGLISH + _CHINESE).split())
