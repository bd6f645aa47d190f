"""The likeliest states of a hidden Markov model, with a loop over rows."""

import numpy as np


def decode(moves: np.ndarray, emissions: np.ndarray, seen: np.ndarray) -> tuple[np.ndarray, float]:
    states = len(moves)
    score = np.zeros((len(seen), states))
    came_from = np.zeros((len(seen), states), dtype=np.int64)
    for t in range(1, len(seen)):
        for s in range(states):
            options = score[t - 1] + moves[:, s]
            came_from[t, s] = np.argmax(options)
            score[t, s] = options[came_from[t, s]] + emissions[s, seen[t]]
    path = np.zeros(len(seen), dtype=np.int64)
    path[-1] = np.argmax(score[-1])
    for t in range(len(seen) - 1, 0, -1):
        path[t - 1] = came_from[t, path[t]]
    return path, score[-1].max()


rng = np.random.default_rng(6)
moves, emissions = np.log(rng.dirichlet(np.ones(12), 12)), np.log(rng.dirichlet(np.ones(20), 12))
path, score = decode(moves, emissions, rng.integers(0, 20, 100_000))
print(score, len(np.unique(path)))
