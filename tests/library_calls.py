"""Prints a digest for each of some calls into SciPy, scikit-learn, statsmodels and pandas.

Its argument says whether acceleration begins `before` the imports, `after` them, or `never`.
"""

import hashlib
import json
import sys
import warnings

import numpy as np

import tensorcore as tc

if sys.argv[1] == "before":
    tc.accelerate()

import pandas as pd
import statsmodels.api as sm
from scipy import integrate, interpolate, linalg, optimize, signal, sparse, stats
from scipy.sparse import linalg as sparse_linalg
from sklearn import (
    cluster,
    decomposition,
    discriminant_analysis,
    ensemble,
    gaussian_process,
    linear_model,
    manifold,
    mixture,
    neighbors,
    svm,
)

if sys.argv[1] == "after":
    tc.accelerate()

# The inputs are made by exact steps, so that they are the same on plain NumPy too.
rng = np.random.default_rng(0)
A, B, TALL, X = (rng.random(shape) - 0.5 for shape in [(150, 150), (150, 150), (400, 90), (1500, 12)])
S, SMALL, V = A + A.T + 20 * np.eye(150), A[:20, :20], A[0]
Y = X[:, 0] - 2 * X[:, 1] + X[:, 2] * X[:, 3] + rng.random(1500)
LABELS, COARSE, T = Y > 0.5, np.floor(X * 3), np.arange(150) / 150
LINE = sparse.diags_array([-1.0, 2.5, -1.0], offsets=[-1, 0, 1], shape=(30, 30))
GRID = sparse.kronsum(LINE, LINE).tocsc()
SOURCE = Y[:900]
TABLE = pd.DataFrame({"key": np.floor(Y * 9), "a": X[:, 0], "b": X[:, 1], "c": X[:, 2]})


def heat(_, u):
    return 400 * np.diff(u, 2, prepend=0, append=0) - u * u * u


def misfit(p):
    return p[0] * np.exp(-p[1] * T) + p[2] - V


def minimised(method):
    return optimize.minimize(optimize.rosen, V[:30], jac=optimize.rosen_der, method=method, options={"maxiter": 25}).x


CALLS = {
    "solve": lambda: linalg.solve(A, B),
    "solve, float32": lambda: linalg.solve(A.astype("f4"), B.astype("f4")),
    "solve, complex": lambda: linalg.solve(A + 1j * B, V),
    "solve, symmetric": lambda: linalg.solve(A + A.T, V, assume_a="sym"),
    "solve_banded": lambda: linalg.solve_banded((9, 9), A[:19], V),
    "solve_sylvester": lambda: linalg.solve_sylvester(A, B, S),
    "inv": lambda: linalg.inv(A),
    "det": lambda: linalg.det(SMALL),
    "lu": lambda: linalg.lu(TALL),
    "cholesky": lambda: linalg.cho_solve(linalg.cho_factor(S), B),
    "qr": lambda: linalg.qr(TALL),
    "qr, pivoted": lambda: linalg.qr(TALL, pivoting=True),
    "svd": lambda: linalg.svd(TALL),
    "svd, float32": lambda: linalg.svd(TALL.astype("f4")),
    "eigh": lambda: linalg.eigh(S),
    "eigh, some": lambda: linalg.eigh(A + A.T, S, subset_by_index=[0, 4]),
    "eig": lambda: linalg.eig(A),
    "schur": lambda: linalg.schur(A),
    "lstsq": lambda: linalg.lstsq(TALL, Y[:400])[0],
    "pinv": lambda: linalg.pinv(TALL),
    "expm": lambda: linalg.expm(A),
    "sqrtm": lambda: linalg.sqrtm(S),
    "solve_discrete_are": lambda: linalg.solve_discrete_are(SMALL, B[:20, :3], np.eye(20), np.eye(3)),
    "numpy eig": lambda: (*np.linalg.eig(A), *np.linalg.eig(SMALL + 1j * SMALL.T)),
    "numpy roots": lambda: np.roots(V[:60]),
    "numpy multivariate_normal": lambda: np.random.default_rng(0).multivariate_normal(V, S, 3),
    "spsolve": lambda: sparse_linalg.spsolve(GRID, SOURCE),
    "gmres": lambda: sparse_linalg.gmres(GRID, SOURCE)[0],
    "eigsh": lambda: sparse_linalg.eigsh(GRID, 3, v0=SOURCE),
    "svds": lambda: sparse_linalg.svds(GRID, 3, v0=SOURCE)[1],
    "lobpcg": lambda: sparse_linalg.lobpcg(GRID, X[:900, :3].copy(), maxiter=15),
    "L-BFGS-B": lambda: minimised("L-BFGS-B"),
    "BFGS": lambda: minimised("BFGS"),
    "SLSQP": lambda: minimised("SLSQP"),
    "least_squares": lambda: optimize.least_squares(misfit, [1, 1, 0], max_nfev=20).x,
    "nnls": lambda: optimize.nnls(TALL, Y[:400]),
    "root": lambda: optimize.root(lambda x: S @ x + x**3 - V, V, method="broyden1", options={"maxiter": 9}).x,
    "odeint": lambda: integrate.odeint(heat, V[:40], [0, 0.1], tfirst=True),
    "BDF": lambda: integrate.solve_ivp(heat, (0, 0.02), V[:40], "BDF").y,
    "Radau": lambda: integrate.solve_ivp(heat, (0, 0.02), V[:40], "Radau").y,
    "quad": lambda: integrate.quad(lambda x: np.exp(-x * x) * x**1.3, 0, 5),
    "CubicSpline": lambda: interpolate.CubicSpline(T, V).c,
    "make_lsq_spline": lambda: interpolate.make_lsq_spline(T, V, np.r_[0, 0, 0, 0, 0.3, 0.6, 1, 1, 1, 1]).c,
    "RBFInterpolator": lambda: interpolate.RBFInterpolator(X[:200, :2], Y[:200])(X[200:300, :2]),
    "filtfilt": lambda: signal.filtfilt(*signal.butter(6, 0.2), Y),
    "savgol_filter": lambda: signal.savgol_filter(Y, 51, 5),
    "welch": lambda: signal.welch(Y),
    "firls": lambda: signal.firls(101, [0, 0.3, 0.4, 1], [1, 1, 0, 0]),
    "lsim": lambda: signal.lsim((SMALL - np.eye(20), B[:20, :1], B[:1, :20], 0), V, T)[1],
    "gaussian_kde": lambda: stats.gaussian_kde(X[:, :4].T)(X[:50, :4].T),
    "multivariate_normal": lambda: stats.multivariate_normal(V, S).logpdf(B),
    "ortho_group": lambda: stats.ortho_group.rvs(90, random_state=0),
    "gamma.fit": lambda: stats.gamma.fit(Y + 3),
    "PCA": lambda: decomposition.PCA(5, svd_solver="randomized", random_state=0).fit_transform(TALL),
    "NMF": lambda: decomposition.NMF(4, max_iter=20, random_state=0).fit_transform(TALL + 1),
    "FastICA": lambda: decomposition.FastICA(4, max_iter=20, random_state=0).fit_transform(X),
    "Ridge": lambda: linear_model.Ridge().fit(TALL, Y[:400]).coef_,
    "Lasso": lambda: linear_model.Lasso(0.001).fit(X, Y).coef_,
    "LogisticRegression": lambda: linear_model.LogisticRegression().fit(X, LABELS).coef_,
    "PoissonRegressor": lambda: linear_model.PoissonRegressor().fit(X, Y + 3).coef_,
    "SVC": lambda: svm.SVC().fit(TALL, LABELS[:400]).dual_coef_,
    "LDA": lambda: discriminant_analysis.LinearDiscriminantAnalysis().fit(X, LABELS).coef_,
    "GaussianProcess": lambda: gaussian_process.GaussianProcessRegressor().fit(X[:300], Y[:300]).alpha_,
    "GaussianMixture": lambda: mixture.GaussianMixture(3, max_iter=5, random_state=0).fit(X).means_,
    "KMeans": lambda: cluster.KMeans(5, random_state=0).fit(X).cluster_centers_,
    "MiniBatchKMeans": lambda: cluster.MiniBatchKMeans(5, random_state=0).fit(X).inertia_,
    "BisectingKMeans": lambda: cluster.BisectingKMeans(4, random_state=0).fit(X).cluster_centers_,
    "TSNE": lambda: manifold.TSNE(perplexity=10, max_iter=250, random_state=0).fit_transform(X[:150]),
    "neighbours": lambda: neighbors.NearestNeighbors(algorithm="brute").fit(COARSE).kneighbors(COARSE[:40] + 1),
    "radius neighbours": lambda: np.concatenate(
        neighbors.NearestNeighbors(algorithm="brute").fit(COARSE).radius_neighbors(COARSE[:9], 3, sort_results=True)[1]
    ),
    "HistGradientBoosting": lambda: ensemble.HistGradientBoostingRegressor(max_iter=5).fit(X, Y).predict(X),
    "OLS": lambda: sm.OLS(Y, X).fit().bse,
    "Logit": lambda: sm.Logit(LABELS, X).fit(disp=0).params,
    "GLM": lambda: sm.GLM(Y + 3, sm.add_constant(X), sm.families.Poisson()).fit().params,
    "ARIMA": lambda: sm.tsa.ARIMA(V, order=(2, 0, 1)).fit().params,
    "VAR": lambda: sm.tsa.VAR(X[:, :4]).fit(3).params,
    "drop_duplicates": lambda: TABLE.sort_values("key").drop_duplicates("key").index,
    "value_counts": lambda: TABLE.a.round(2).value_counts().index,
    "corr": lambda: (TABLE.corr(), TABLE.cov()),
    "groupby": lambda: TABLE.groupby("key").std(),
    "ewm": lambda: TABLE.ewm(halflife=7).mean(),
}


def digest(result):
    parts = result if isinstance(result, tuple) else [result]
    return hashlib.sha256(b"".join(np.asarray(part).tobytes() for part in parts)).hexdigest()[:12]


warnings.simplefilter("ignore")
print(json.dumps({name: digest(call()) for name, call in CALLS.items()}))
