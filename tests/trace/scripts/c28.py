import re
from collections import Counter

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import StackingClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MaxAbsScaler
from sklearn.svm import LinearSVC

rng = np.random.default_rng(70)
good = ["great", "solid", "love", "fast", "perfect", "sturdy"]
bad = ["broken", "slow", "awful", "refund", "flimsy", "late"]
filler = [
    "the",
    "item",
    "box",
    "was",
    "really",
    "and",
    "it",
    "arrived",
    "price",
    "colour",
    "size",
    "seller",
]
rows = []
for i in range(300):
    happy = int(rng.random() < 0.5)
    words = (
        list(rng.choice(filler, rng.integers(5, 12)))
        + list(rng.choice(good if happy else bad, 1))
        + list(rng.choice(good + bad, 2))
    )
    rows.append(
        {
            "id": i,
            "text": " ".join(rng.permutation(words)).capitalize() + "!" * rng.integers(0, 3),
            "stars": 5 if happy else 1,
        }
    )
df = pd.DataFrame(rows)

df["label"] = df.stars.apply(lambda s: int(s > 3))
df["n_bang"] = df.text.str.count("!")
df["text"] = df.text.apply(lambda s: re.sub(r"[^a-z ]", "", s.lower()))
df["n_words"] = df.text.apply(lambda s: len(s.split()))
print(Counter(" ".join(df.text).split()).most_common(5))
print(df.groupby("label").n_words.mean())

X_train, X_test, y_train, y_test = train_test_split(
    df[["text", "n_bang", "n_words"]], df.label, random_state=1
)
features = ColumnTransformer(
    [
        ("tfidf", TfidfVectorizer(min_df=2), "text"),
        ("counts", MaxAbsScaler(), ["n_bang", "n_words"]),
    ]
)
stack = StackingClassifier([("nb", MultinomialNB()), ("svc", LinearSVC())], cv=3, n_jobs=1)
model = Pipeline([("features", features), ("stack", stack)]).fit(X_train, y_train)
pred = model.predict(X_test)
print("macro F1", f1_score(y_test, pred, average="macro"))
