"""Clusters points with scikit-learn's k-means and Gaussian mixtures, and scores the results."""

from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import silhouette_score
from sklearn.mixture import GaussianMixture

points, _ = make_blobs(60_000, n_features=12, centers=9, cluster_std=4.0, random_state=19)
for k in (5, 9, 13):
    means = KMeans(k, n_init=3, random_state=0).fit(points)
    mixture = GaussianMixture(k, random_state=0).fit(points)
    print(
        means.inertia_, silhouette_score(points, means.labels_, sample_size=4000, random_state=0), mixture.bic(points)
    )
