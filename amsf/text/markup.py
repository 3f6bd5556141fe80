"""Hides formatting from the models. It turns into white space of the same length, so offsets still hold."""

import regex

_ATTRIBUTES = r"(?:\s[^<>=\n]{0,40}=[^<>\n]{0,300})?\s?/?"
_MARKUP = regex.compile(
    rf"""
    (?P<paragraph> </?(?:br|p|div|li|[ou]l|h[1-6]){_ATTRIBUTES}> )
  | (?P<line> (?:(?-i:\\r|_x000D_))?(?-i:\\n|_x000A_) | (?-i:_x000D_)(?!\n) )
  | </?(?:a|b|i|u|em|strong|span|font|mark|small){_ATTRIBUTES}>
  | &nbsp; | (?-i:_x000D_)
  | (?<![\w/@.]|_num_)_{{1,2}}(?!num_)(?=\p{{L}}[^_\n]{{0,100}}_{{1,2}}(?!\w))  # _emphasis_
  | (?<=(?<![\w/@.])_{{1,2}}(?!num_)\p{{L}}[^_\n]{{0,100}})_{{1,2}}(?!\w)
    """,
    regex.VERBOSE | regex.IGNORECASE,
)
_BREAKS = {"paragraph": "\n\n", "line": "\n"}


def without_markup(text: str) -> str:
    return _MARKUP.sub(lambda match: _BREAKS.get(match.lastgroup or "", "").ljust(len(match[0])), text)
