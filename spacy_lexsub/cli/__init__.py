"""python -m spacy lexsub. Every spacy command imports this, so the commands import late."""

import typer
from spacy.cli import app as spacy_app

from . import annotate, augment, benchmark, convert, distil, evaluate, fit, score, serve, suggest
from .options import command

app = typer.Typer(
    name="lexsub", help="Lexical substitution.", no_args_is_help=True, rich_markup_mode=None
)
for function in (
    suggest.suggest,
    serve.serve,
    annotate.annotate,
    augment.augment,
    evaluate.evaluate,
    score.score,
    convert.convert,
    fit.fit,
    distil.distil,
    benchmark.benchmark,
):
    app.command()(command(function))
spacy_app.add_typer(app)
