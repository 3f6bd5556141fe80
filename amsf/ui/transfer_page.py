"""What the Transfer tab shows for the state of its controls. Knows nothing of Gradio."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from html import escape

from plotly.graph_objects import Figure

from amsf.errors import AMSFError
from amsf.paper.reading import Reading
from amsf.transfer.options import Options, Styles, check_options
from amsf.ui import transfer_html, transfer_plots
from amsf.ui.shelf import Shelf

OPPOSITE = "\N{NO-BREAK SPACE}"  # no style has this name
MAX_CHARACTERS = 10_000
LADDER = (0.05, 0.1, 0.2, 0.3, 0.4, 0.5)
_REWRITES = 3


@dataclass(frozen=True)
class PageState:
    """What transfer.js sends with each request."""

    choices: dict[str, str | None] = field(default_factory=dict)  # the overrides made by clicking, by word
    version: int = 0  # counts the changes of every control
    edition: int = 0  # the version at which anything but α last changed
    has_words: bool = False  # the page already shows this edition's words and gates


@dataclass(frozen=True)
class Request:
    model: str
    text: str
    to: str
    alpha: float
    auto: bool
    decoder: str
    page: PageState

    def options(self, styles: Styles) -> Options:
        to = None if self.to == OPPOSITE else self.to
        return check_options(styles, to, "auto" if self.auto else self.alpha, self.decoder, (), top_k=5)

    def overrides(self) -> dict[int, str | None]:
        return {int(index): text for index, text in self.page.choices.items()}


@dataclass(frozen=True)
class Drawn:
    """What one visitor's page holds. The reading is kept so that a new α needs no new pass of the gate."""

    request: Request
    reading: Reading


@dataclass(frozen=True)
class Page:
    drawn: Drawn | None
    alpha: float
    output: str
    candidates: str = ""
    words: str | None = None  # None, with `gates`, where the page has them and need only move the masks
    gates: Figure | None = None


def check_length(text: str) -> None:
    if isinstance(text, str) and len(text) > MAX_CHARACTERS:
        raise AMSFError(f"The text has {len(text):,} characters, and the app takes up to {MAX_CHARACTERS:,}.")


def draw(shelf: Shelf, request: Request, before: Drawn | None) -> Page:
    try:
        return _draw(shelf, request, before)
    except AMSFError as error:
        alert = f'<section class="card reason" role="alert">{escape(str(error))}</section>'
        return Page(None, request.alpha, _stamped(alert, request.page.version, masks="", alpha=request.alpha), words="")


def _stamped(html: str, version: int, **facts: object) -> str:
    """transfer.js reads from the stamp which state of the controls a panel was drawn for."""
    attributes = "".join(
        f' data-{name}="{escape(str(value))}"' for name, value in (facts | {"version": version}).items()
    )
    return f"<div{attributes}>{html}</div>"


def _draw(shelf: Shelf, request: Request, before: Drawn | None) -> Page:
    check_length(request.text)
    engine = shelf.engine(request.model)
    options, overrides = request.options(engine.styles), request.overrides()
    if before and (before.request.model, before.request.text) == (request.model, request.text):
        reading = before.reading
    else:
        [reading] = engine.read([request.text])
    [result] = engine.rewrite([reading], options, overrides)
    target = engine.styles.names.index(result.target)
    detected = 1 - target if options.target is None else int(reading.margin > 0)
    alpha, masks = transfer_html.slider_step_from(result.alpha), "".join(str(int(w.masked)) for w in result.words)
    output = transfer_html.output(result, engine.styles.names[detected], request.auto)
    page = Page(
        Drawn(request, reading),
        alpha,
        _stamped(output, request.page.version, masks=masks, alpha=alpha),
        transfer_html.candidates(result, overrides),
    )
    if request.page.has_words:
        return page
    plans = engine.plan(reading, target, options, overrides)
    return replace(
        page,
        words=_stamped(transfer_html.gated_words(result, plans, overrides), request.page.edition),
        gates=transfer_plots.gate_bars(result, plans, engine.networks.gate),
    )


def draw_ladder(shelf: Shelf, drawn: Drawn | None) -> tuple[str, Figure]:
    results = []
    if drawn and not drawn.reading.skipped:
        engine = shelf.engine(drawn.request.model)
        options, overrides = drawn.request.options(engine.styles), drawn.request.overrides()
        [target] = engine.targets([drawn.reading], options)
        rungs = [replace(options, target=target, alpha=alpha) for alpha in LADDER]
        results = [engine.rewrite([drawn.reading], rung, overrides)[0] for rung in rungs]
    edition = drawn.request.page.edition if drawn else -1
    return _stamped(transfer_html.ladder(results), edition), transfer_plots.trade_off(results)


def draw_alternatives(shelf: Shelf, drawn: Drawn | None) -> str:
    if not drawn:
        return ""
    engine, request = shelf.engine(drawn.request.model), drawn.request
    options = replace(request.options(engine.styles), n=_REWRITES, top_k=0)
    [result] = engine.rewrite([drawn.reading], options, request.overrides())
    return _stamped(transfer_html.alternatives(result.alternatives), request.page.version)


class Opening:
    """Every visitor's page begins with the same request, which is worked out once."""

    def __init__(self, shelf: Shelf, request: Request) -> None:
        self._shelf, self._request = shelf, request
        self._page: Page | None = None

    def draw(self, request: Request, before: Drawn | None) -> Page:
        if request != self._request:
            # Not from the shared reading, whose memo would grow with every visitor's choices.
            return draw(self._shelf, request, None if self.is_shown(before) else before)
        if not (self._page and self._page.drawn):
            self._page = draw(self._shelf, request, None)
        return self._page

    def is_shown(self, drawn: Drawn | None) -> bool:
        return bool(drawn and drawn.request == self._request)

    @cached_property
    def rest(self) -> tuple[str, Figure, str]:
        """The ladder and the alternatives."""
        drawn = self.draw(self._request, None).drawn
        return *draw_ladder(self._shelf, drawn), draw_alternatives(self._shelf, drawn)


def examples(texts: Sequence[str]) -> str:
    buttons = "".join(f'<button class="example">{escape(text)}</button>' for text in texts)
    return f'<div class="examples"><h2>Try another</h2>{buttons}</div>' if texts else ""
