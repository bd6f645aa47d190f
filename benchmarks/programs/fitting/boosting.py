"""Compares scikit-learn's boosted trees, a forest and a small neural network on one regression."""

from sklearn.datasets import make_friedman1
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPRegressor

x, y = make_friedman1(24_000, n_features=15, noise=1.0, random_state=20)
x_train, x_test, y_train, y_test = train_test_split(x, y, random_state=0)
for model in (
    HistGradientBoostingRegressor(max_iter=200, random_state=0),
    RandomForestRegressor(12, min_samples_leaf=5, n_jobs=-1, random_state=0),
    MLPRegressor(hidden_layer_sizes=(64, 64), early_stopping=True, tol=0.01, random_state=0),
):
    print(model.fit(x_train, y_train).score(x_test, y_test))
