"""Anomalies, trends and leading patterns of gridded monthly temperatures, with gaps."""

import numpy as np

rng = np.random.default_rng(10)
years, rows, columns = 60, 120, 240
latitude = np.deg2rad(np.linspace(-89, 89, rows))[:, None]
month = np.arange(12 * years)[:, None, None]
data = 28 * np.cos(latitude) + 8 * np.sin(latitude) * np.sin(month * np.pi / 6) + 0.002 * month
data = data + rng.normal(size=(12 * years, rows, columns))
data[rng.random(data.shape) < 0.02] = np.nan

by_year = data.reshape(years, 12, rows, columns)
anomalies = ((by_year - np.nanmean(by_year, axis=0)) / np.nanstd(by_year, axis=0)).reshape(data.shape)
filled = np.where(np.isnan(anomalies), 0, anomalies)
weights = np.cos(latitude) * np.ones(columns)
series = (filled * weights).sum(axis=(1, 2)) / weights.sum()
print(*np.polyfit(month.ravel(), series, 1), np.nanmax(anomalies), (np.abs(filled) > 3).mean())

table = (filled * np.sqrt(weights)).reshape(len(data), -1)
print(*np.linalg.eigvalsh(np.cov(table))[-3:])
