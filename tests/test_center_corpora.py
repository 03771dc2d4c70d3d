from collections import Counter

import pytest

from cpqe_hf.corpora import gum
from cpqe_hf.corpora.centers import chinese_labels

CONLLU = """\
# transition = null
# text = The Binjiang Port Authority hired its first chief.
1 The _ DET DT _ 4 det _ Entity=(1-organization-new-n-cf1-4-coref
2 Binjiang _ PROPN NNP _ 3 compound _ Entity=(2-place-new-n-cf3-1-coref)
3 Port _ PROPN NNP _ 4 compound _ _
4 Authority _ PROPN NNP _ 5 nsubj _ Entity=1)
5 hired _ VERB VBD _ 0 root _ _
6 its _ PRON PRP$ _ 8 nmod:poss _ Entity=(3-person-new-n-cf2-3-coref(1-organization-giv-n-cf1-1-ana)
7 first _ ADJ JJ _ 8 amod _ _
8 chief _ NOUN NN _ 5 obj _ Entity=3)
9 . _ PUNCT . _ 5 punct _ _

# transition = establishment
# text = She runs it there
1 She _ PRON PRP _ 2 nsubj _ Entity=(3-person-giv-n-cf1-1-ana)
2 runs _ VERB VBZ _ 0 root _ _
3 it _ PRON PRP _ 2 obj _ Entity=(1-organization-giv-n-cf2*-1-ana)
4 there _ ADV RB _ 2 advmod _ Entity=(2-place-giv-n-cf3-1-ana)

"""


def test_english_rule_marks_the_first_head_with_its_name(write):
    lines = (line if line[:1] == "#" else line.replace(" ", "\t") for line in CONLLU.split("\n"))
    [(_, _, marks)] = gum.labelled_sentences(write("a.conllu", "\n".join(lines)))
    assert marks == {"1": range(1, 4), "3": range(7, 8)}


def test_english_rule_agrees_with_gums_own_centering(corpus):
    corpus("cp-en")
    counts = Counter()
    for path in gum.split_files()["train"]:
        for _, following, marks in gum.labelled_sentences(path):
            backward = {m.entity for m in following.mentions if m.centering.endswith("*")}
            if following.transition in ("null", "zero"):
                counts["no link", bool(marks)] += 1
            else:
                counts["link", bool(backward & marks.keys())] += 1
    assert counts == {("no link", False): 2144, ("link", True): 2556, ("link", False): 100}


@pytest.mark.parametrize(
    ("name", "sizes"), [("cp-zh", [1423, 212, 210]), ("cp-en", [4800, 582, 664])]
)
def test_splits_share_no_document_and_tags_spell_the_centers(corpus, name, sizes):
    splits = corpus(name)
    assert [len(rows) for rows in splits.values()] == sizes
    documents = [doc for rows in splits.values() for doc in set(rows["doc_id"])]
    assert len(documents) == len(set(documents))
    for row in (row for rows in splits.values() for row in rows.to_list()):
        tagged = "".join(
            ("", "|" + token, token)[tag]
            for token, tag in zip(row["tokens"], row["tags"], strict=True)
        )
        marked = "".join("|" + row["sentence"][start:end] for start, end in row["centers"])
        assert tagged.replace(" ", "") == marked.replace(" ", "")


def test_published_agreement_of_the_chinese_labels():
    twice = {n: label for n, label in chinese_labels().items() if "second_pass" in label}
    first, second = (
        {(n, *span) for n, label in twice.items() for span in label[key]}
        for key in ("centers", "second_pass")
    )
    assert len(twice) == 212
    assert 2 * len(first & second) / (len(first) + len(second)) == pytest.approx(0.926, abs=5e-4)
