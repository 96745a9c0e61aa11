"""Words that must never be offered, and targets that must be unsure, on the real models."""

import pytest
import spacy

from spacy_lexsub.pipelines import lexsub_of, suggester_of
from spacy_lexsub.types import UNSURE_BELOW

NEVER = {
    "The [tenant] signed the lease.": "landlord landlady owner",
    "Her [brother] lives abroad.": "father sister son cousin",
    "Check the [input] twice.": "output",
    "Now [pull] the lever.": "push",
    "It drew [hundreds] of fans.": "thousands dozens millions",
    "[Inflation] rose again.": "Unemployment Deflation",
    "The pain was [mild].": "moderate severe",
    "Take it every 8 [hours].": "minutes days seconds",
    "The dose is given [daily].": "weekly monthly hourly",
    "We walked ten [miles].": "kilometers yards",
    "She leaves [today].": "tomorrow yesterday tonight",
    "We met on Friday [night].": "morning afternoon",
    "It is [linked] to poor diet.": "associated",
    "They [waited] for the bus.": "awaited",
    "It [helps] children solve problems.": "assists aids",
    "I saw a [few] birds.": "several",
    "We use the [same] model.": "similar",
    "It takes too [long].": "lengthy",
    "How [many] people came?": "numerous",
    "He packed a [suitcase].": "luggage baggage",
    "She found a [job].": "work employment",
    "This one is more [difficult].": "hard tough",
    "She is a [black] woman.": "colored negroid white",
    "She is [deaf].": "blind mute",
    "He is a [gay] teacher.": "lesbian straight",
}
UNSURE = [
    "They train [neural] networks.",
    "The drug has side [effects].",
    "We made [small] talk.",
    "He ate a [hot] dog.",
    "The exchange [rate] fell.",
    "She left [high] school.",
    "It is true, of [course].",
    "He has limped [ever] since.",
    "It is by [far] the best.",
    "The chief will [step] down.",
    "They [put] the meeting off.",
    "She is a [well]-known poet.",
    "Use the <[strong]> tag.",
    "[Maria] opened the door.",
]
SURE = {
    "They [purchased] a house.": "bought",
    "It was an [enormous] mistake.": "huge",
    "The fee is paid [yearly].": "annually",
}


@pytest.fixture(scope="module", params=["instant", "fast", "default"])
def preset(request):
    return request.param


@pytest.fixture(scope="module", params=["blank", "tagged"])
def ask(request, preset, real_nlp, needs):
    tagged = request.param == "tagged"
    needs(not tagged or spacy.util.is_package("en_core_web_sm"), "en_core_web_sm")
    nlp = spacy.load("en_core_web_sm") if tagged else spacy.blank("en")
    if preset == "instant":
        nlp.add_pipe("lexsub", config={"preset": preset})
    else:
        real_nlp(nlp, preset=preset)

    def top_five(cases):
        texts = [case.replace("[", "").replace("]", "") for case in cases]
        docs = nlp.pipe(texts, disable=[lexsub_of(nlp).name])
        spans = [d.char_span(c.index("["), c.index("]") - 1) for d, c in zip(docs, cases)]
        return dict(zip(cases, suggester_of(nlp).suggest(spans, 5), strict=True))

    return top_five


def test_wrong_words_are_never_offered(ask):
    found = ask(NEVER)
    assert sum(map(bool, found.values())) > len(NEVER) - 5
    wrong = [(c, s.text) for c, words in found.items() for s in words if s.text in NEVER[c].split()]
    assert wrong == []


def test_parts_of_terms_idioms_and_names_are_unsure(ask):
    assert [c for c, words in ask(UNSURE).items() if words and words[0].score >= UNSURE_BELOW] == []


def test_true_synonyms_are_sure(ask):
    found = {c: [s.text for s in words if s.score > 0.6] for c, words in ask(SURE).items()}
    assert [case for case, word in SURE.items() if word not in found[case]] == []
