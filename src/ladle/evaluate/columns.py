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
SHARE_UNLESS_CODE = SHARE._replace(
    meaning=say(
        "The topic's part of all tokens. It is blank beside a code's name, since it is not how "
        "many texts have that code."
    )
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

# Of themes and names
THEME = Column("theme", say("Theme"))
MEMBERS = Column("topics", say("Its topics"), width=24)
NAMED_BY = Column("source", say("Source of the name"), width=24)
FIT = Column(
    "fit",
    say("Fit of the name"),
    say("The share of its texts that hold a word of the name which other texts use less."),
    "share",
)
POOR_FIT = Column("poor_fit", say("Poor fit"))
QUOTE = Column("quote", say("Quote"), width=80)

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
    say("The likeliest code, or else the likeliest topic with keywords."),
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
N_LED = Column(
    "documents led",
    say("Documents that it leads"),
    say("Those in which no other topic has more of the words."),
    "count",
)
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
CODE = Column("code", say("Code"), width=40)
DESCRIPTION = Column("description", say("Description"), width=80)
COUNT = Column("count", say("Count"), say("The share times the base, as a whole number."), "count")
TEXT_SHARE = Column("share", say("Share of texts"), kind="share", sheet_name="share of texts")
BASIS = Column(
    "basis",
    say("Basis"),
    say(
        "'corrected' rests on a random sample, or on people's codes for every text. 'model' is the "
        "predictor's alone, and 'topics' counts top topics; those have no margin."
    ),
)
BASE = Column("base", say("Base"), say("How many texts or respondents the share is of."), "count")
N_SAMPLED = Column("sampled", say("Sampled texts"), kind="count")
OF_CODE = Column(
    "of_code",
    say("Group's part of the code"),
    say("Of the texts that have the code, those that are in this group."),
    "share",
)
OF_CODE_LOW = Column("of_code_low", say("Lower bound of that part"), kind="share")
OF_CODE_HIGH = Column("of_code_high", say("Upper bound of that part"), kind="share")
EARLIER_SHARE = Column("earlier_share", say("Earlier share"), kind="share")
EARLIER_LOW = Column("earlier_low", say("Its lower bound"), kind="share")
EARLIER_HIGH = Column("earlier_high", say("Its upper bound"), kind="share")
EARLIER_BASE = Column("earlier_base", say("Earlier base"), kind="count")
RECALL = Column(
    "recall",
    say("Found (recall)"),
    say("Of the coded texts that have the code, those that get it when their codes are hidden."),
)
PRECISION = Column(
    "precision",
    say("Right (precision)"),
    say("Of the coded texts that then get the code, those that have it."),
)
CODE_PROBABILITY = Column("probability", say("Probability of the code"), kind="share")
N_WITHOUT = Column("without a code", say("Its texts without a code"))
EXAMPLE = Column("example", say("One of them"), width=80)
SUGGESTED_CODES = Column(
    "suggested_codes",
    say("Codes that apply"),
    say("People's codes where they gave any, and else the predictor's. To count them, use Counts."),
    width=40,
)
CODE_PROBABILITIES = Column(
    "code_probabilities",
    say("Their probabilities"),
    say("In the same order; 1.00 is a person's code."),
)
IS_CODED = Column("is_coded", say("Coded by a person"))


def words_in(language: str) -> Column:
    return Column(f"words_{language}", say("Words in {language}", language=language), width=60)
