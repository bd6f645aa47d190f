"""Cross-validates a scikit-learn pipeline of scaling, principal components and logistic regression."""

import numpy as np
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

rng = np.random.default_rng(18)
labels = rng.integers(0, 8, 20_000)
hidden = 0.4 * rng.normal(size=(8, 40))[labels] + rng.normal(size=(len(labels), 40))
features = hidden @ rng.normal(size=(40, 200)) + rng.normal(size=(len(labels), 200))
pipeline = make_pipeline(StandardScaler(), PCA(), LogisticRegression(max_iter=300))
grid = {"pca__n_components": [20, 50], "logisticregression__C": [0.01, 1]}
search = GridSearchCV(pipeline, grid, scoring="neg_log_loss", cv=3).fit(features, labels)
print(*search.cv_results_["mean_test_score"])
