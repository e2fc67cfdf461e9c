"""`wordfield lm`."""

import time
from typing import Annotated, Any

from typer import Argument, Context, Option

import wordfield as wf
from wordfield.cli import flags, options
from wordfield.cli.console import print_json, print_ranking, print_rows, progress_display, tell
from wordfield.language_model.settings import Activation, NetworkName, Sampling, SamplingKeywords, Script, Settings

ModelPath = Annotated[str, Argument(metavar="MODEL", help="A file from `wordfield lm train`.")]


@flags.takes(flags.TEXT, flags.PRETRAINED)
def train(
    command: Context,
    text: options.Text,
    output: options.ModelOutput,
    network: Annotated[
        NetworkName | None, Option(help="plain is Bengio's. deep adds an LSTM's summary of the line.")
    ] = None,
    context: Annotated[int | None, Option(help="How many of the last tokens the hidden layer sees.")] = None,
    dim: Annotated[int | None, Option(help="The dimension of each token's vector.")] = None,
    hidden: Annotated[int | None, Option(help="Units in the hidden layer, and in the LSTM.")] = None,
    activation: Annotated[Activation, Option(help="The hidden layer's function.")] = Settings.activation,
    min_count: Annotated[int | None, Option(help="Tokens seen fewer times become <unk>.")] = None,
    epochs: Annotated[int | None, Option(help="Passes over the text.")] = None,
    batch_size: Annotated[int | None, Option(help="Tokens in each step.")] = None,
    learning_rate: Annotated[float | None, Option(help="The peak rate. It decays to 0.")] = None,
    dropout: Annotated[float | None, Option(help="The dropout rate.")] = None,
    valid: Annotated[
        str | None, Option(metavar="TEXT", help="Keep the epoch that predicts this best. By default, held-out text.")
    ] = None,
    init: Annotated[str | None, Option(metavar="VECTORS", help="Start the embedding table from these.")] = None,
    device: Annotated[
        str | None, Option(help="cpu, cuda, mps... By default, an NVIDIA GPU where there is one.")
    ] = None,
    seed: options.ModelSeed = Settings.seed,
    as_json: options.Json = False,
    **keywords: Any,
) -> None:
    """Learn to predict the next token.

    Settings that you leave out are chosen to suit the text, and printed.
    """
    started, given = time.perf_counter(), dict(command.params)
    del given["text"], given["as_json"]
    with progress_display() as progress:
        model = wf.train_language_model(options.paths(text), progress=progress, **given)
    tell(f"Saved {model.info()['parameters']:,} parameters to {output}, {time.perf_counter() - started:.1f} s in all.")
    if as_json:
        print_json(model.info())


def predict(
    path: ModelPath,
    text: Annotated[str, Argument(metavar="TEXT", help="The start of a line.")],
    top: options.Top = 10,
    as_json: options.Json = False,
) -> None:
    """List the likeliest next tokens, with their probabilities."""
    print_ranking(wf.load_language_model(path).predict(text, top), as_json, ("token", "probability"))


def _poem(text: str, metavar: str | None = None, *names: str) -> Any:
    return Option(*names, help=text, metavar=metavar, rich_help_panel="Poems")


def generate(
    path: ModelPath,
    start: Annotated[str, Argument(metavar="[START]", help="How each text begins.", show_default=False)] = "",
    texts: Annotated[int, Option("-n", "--texts", min=1, help="How many texts to write.")] = Sampling.n,
    temperature: Annotated[
        float, Option(help="Lower is safer, and 0 always takes the likeliest token.")
    ] = Sampling.temperature,
    top_k: Annotated[int | None, Option(help="Draw only from so many likeliest tokens.")] = None,
    top_p: Annotated[float | None, Option(help="Draw only from the likeliest tokens that hold this share.")] = None,
    max_tokens: Annotated[
        int, Option(help="Stop after so many tokens, if the line has not ended.")
    ] = Sampling.max_tokens,
    seed: Annotated[int | None, Option(help="The same seed gives the same texts.")] = None,
    script: Annotated[
        Script | None, Option(help="For Chinese. By default that of the request, or else the model's.")
    ] = None,
    form: Annotated[str | None, _poem("A regular poem, characters by lines: 5x4, 7x4, 5x8 or 7x8.")] = None,
    like: Annotated[str | None, _poem("Take this poem's line lengths, marks, rhyme places and tones.", "POEM")] = None,
    acrostic: Annotated[str | None, _poem("The first character of each line.")] = None,
    rhyme: Annotated[str | None, _poem("Rhyme with this, by 平水韵.", "CHARACTER")] = None,
    about: Annotated[list[str] | None, _poem("The subject: every word up to the next option.", "WORD...")] = None,
    free: Annotated[bool, _poem("Lift the rules of tone, rhyme and repetition.", None, "--free")] = False,
    as_json: options.Json = False,
) -> None:
    """Write texts or Chinese poems, one a line."""
    given = {name: value for name, value in locals().items() if name in SamplingKeywords.__annotations__}
    written = wf.load_language_model(path).generate(start, n=texts, **given)
    if as_json:
        print_json(written)
    else:
        print_rows([[text] for text in written])


@flags.takes(flags.SOURCES, flags.EVENTS)
def perplexity(
    path: ModelPath,
    text: options.Text,
    as_json: options.Json = False,
    **keywords: Any,
) -> None:
    """Measure how well the model predicts a text. Lower is better."""
    files, model = options.paths(text), wf.load_language_model(path)
    with progress_display() as progress:
        result = model.evaluate(files, progress=progress, **keywords)
    if as_json:
        print_json(result)
    else:
        counts = [("tokens", f"{result['tokens']:,}"), ("unknown", f"{result['unknown']:,}")]
        print_rows([("perplexity", f"{result['perplexity']:.2f}"), *counts])
