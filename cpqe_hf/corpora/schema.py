from datasets import Features, Value

POST_EDIT_FEATURES = Features(
    {
        "doc_id": Value("string"),
        "seg_id": Value("int32"),
        "system": Value("string"),
        "source": Value("string"),
        "translation": Value("string"),
        "post_edit": Value("string"),
        "hter": Value("float64"),
    }
)
