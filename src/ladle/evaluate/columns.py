"""The columns of Ladle's tables. A heading means one thing everywhere."""

from ladle.evaluate.tables import Column
from ladle.locales import say

# Of topics
TOPIC = Column("topic", say("Topic"), kind="topic")
NAME = Column("name", say("Name"), width=32)
SHARE = Column(
    "share",
    say("Share of all words"),
    say(
        "The topic's part of all tokens, which are the documents' words that were kept, counted "
        "each time they occur."
    ),
    "share",
)
WORDS = Column("words", say("Frequent words"), width=80)
WEIGHTED_WORDS = Column(
    "words", say("Words"), say("The likeliest, each with its part of the topic's tokens."), width=80
)
NPMI = Column(
    "npmi",
    say("Coherence"),
    say(
        "NPMI, from −1 to 1. Above 0, the ten top words share documents more often than by chance."
    ),
    sheet_name="coherence",
)
UMASS = Column("umass", say("UMass coherence"))
C_V = Column("c_v", say("C_v coherence"))
USABLE_C_V = C_V._replace(
    meaning=say("It is blank where NPMI is negative, since it then favours the worst topics.")
)
EXCLUSIVITY = Column(
    "exclusivity",
    say("Exclusivity"),
    say("How much of its top words' probability the topic has to itself."),
    "share",
)
CLOSEST = Column("closest", say("Nearest topic"), kind="topic")
SIMILARITY = Column("similarity", say("Similarity"))
RELIABILITY = Column(
    "reliability",
    say("Reliability"),
    say(
        "From 0 to 1, how many of the ten top words come back under another random seed. Under "
        "0.5 is low, and from 0.7 high."
    ),
    "reliability",
)
CAUTIONS = Column("cautions", say("Cautions"))

# Of a topic's words and documents
RANK = Column("rank", say("Rank"))
WORD = Column("word", say("Word"), width=20)
PROBABILITY = Column(
    "probability", say("Probability"), say("The word's part of the topic's tokens."), "share"
)
ID = Column("id", say("Document id"))
TEXT = Column("text", say("Text"), width=80)
TOKENS = Column("tokens", say("Tokens"))
OWN_SHARE = Column(
    "share of this document",
    say("Share of this document"),
    say("The topic's part of one document's tokens."),
    "share",
)
TOP_TOPIC = Column("top_topic", say("Top topic"), kind="topic")
TOP_NAME = Column("top_name", say("Top topic's name"), width=32)
TOP_SHARE = Column("top_share", say("Top topic's share"), kind="share")
UNCLEAR = Column(
    "unclear",
    say("Unclear"),
    say(
        "The second topic has at least 80% of the first one's share, or the document has no words."
    ),
)
SUGGESTED = Column(
    "suggested",
    say("Suggested code"),
    say("The likeliest of the topics that have a code or keywords."),
)

# Of groups
BY = Column("by", say("Grouped by"))
GROUP = Column("group", say("Group"), width=24)
MEAN_SHARE = Column(
    "share",
    say("Mean share of a document"),
    say(
        "The mean over a group's documents of the topic's part of each one's tokens. Each counts "
        "alike, however long it is, so a topic of short texts has more here than of all words. It "
        "is not the part of the documents that speak of the topic."
    ),
    "share",
    sheet_name="mean share of a document",
)
LOW = Column("low", say("Lower bound"), say("With the upper bound, a 95% interval."), "share")
HIGH = Column("high", say("Upper bound"), kind="share")
N_DOCUMENTS = Column("documents", say("Number of documents"))
N_LED = Column("documents led", say("Documents with it as top topic"))
UNITS = Column("independent units", say("Independent units"))
TERM = Column("term", say("Term"))
ESTIMATE = Column("estimate", say("Difference in share"), kind="estimate")
STANDARD_ERROR = Column("std_error", say("Standard error"), kind="estimate")
ESTIMATE_LOW = LOW._replace(kind="estimate")
ESTIMATE_HIGH = HIGH._replace(kind="estimate")
P_VALUE = Column("p_value", say("p-value"), kind="estimate")
Q_VALUE = Column(
    "q_value",
    say("q-value"),
    say("The p-value, corrected for testing many topics. Under 0.05 is a finding."),
    "estimate",
)
FREEDOM = Column("df", say("Degrees of freedom"), kind="estimate")
HOLDS = Column(
    "holds",
    say("Holds"),
    say("The share of fits with other seeds that have the same finding."),
    "share",
)

# Of codes
N_CODED = Column("coded", say("Coded by you"))
N_SUGGESTED = Column("suggested for others", say("Suggested for others"))
FOUND = Column(
    "found when hidden",
    say("Found when hidden"),
    say(
        "Of your coded documents that have the code, those that get it when it is hidden (recall)."
    ),
)
RIGHT = Column(
    "right when suggested",
    say("Right when suggested"),
    say("Of your coded documents that then get the code, those that have it (precision)."),
)
MISTAKEN = Column("mistaken for", say("Most often mistaken for"), kind="topic")
