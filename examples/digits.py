"""Train a scikit-learn network on its handwritten digits, and print a digest of the weights.

This program does not know of tensorcore. `digits_everywhere.py` runs it with and without.
"""

import hashlib
import time
import warnings

import numpy as np
from sklearn.datasets import load_digits
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

TRAINING = 1400


def main() -> None:
    images, labels = load_digits(return_X_y=True)
    features = StandardScaler().fit_transform(images)
    model = MLPClassifier((300, 100), max_iter=15, random_state=0)
    start = time.perf_counter()
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.fit(features[:TRAINING], labels[:TRAINING])
    seconds = time.perf_counter() - start
    weights = np.concatenate([layer.ravel() for layer in (*model.coefs_, *model.intercepts_)])
    accuracy = model.score(features[TRAINING:], labels[TRAINING:])
    print(f"{hashlib.sha256(weights).hexdigest()[:16]}  accuracy {accuracy:.3f}  {seconds:.2f} s")


if __name__ == "__main__":
    main()
