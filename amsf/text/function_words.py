"""The words that hold a sentence together. Swapping one for another word breaks the grammar or changes a fact."""

from amsf.text.negation import NEGATORS

AUXILIARIES = frozenset(
    "am is are was were been does did has had will would can could shall should may might must".split()
)
QUESTION_WORDS = frozenset("who what which when where why how".split())
FUNCTION_WORDS = (
    NEGATORS
    | QUESTION_WORDS
    | AUXILIARIES
    | frozenset(
        """a an the this that these those each every another other any some all both either such
    i me my we us our you your he him his she her it its they them their there here
    i'm i've i'll i'd we're we've we'll we'd you're you've you'll you'd they're they've they'll they'd
    he's she's it's that's there's what's be being do have
    and or but nor so if as than then because while until since though although
    of to in on at by for from with into about after before over under up down out off""".split()
    )
)
# These can lean to a style, but cannot stand where a noun, a verb or an adjective stood.
SENTENCE_ADVERBS = frozenset(
    "absolutely also always definitely however just maybe only probably quite really still too very".split()
)
DETERMINERS = frozenset("a an the my your our their its no".split())
