"""Groups, joins and smooths a table of sales in pandas."""

import numpy as np
import pandas as pd

rng = np.random.default_rng(12)
n = 4_000_000
sales = pd.DataFrame(
    {
        "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 1400, n), unit="D"),
        "shop": rng.integers(0, 200, n),
        "units": rng.poisson(3, n),
        "price": rng.lognormal(2, 0.5, n),
    }
)
shops = pd.DataFrame({"shop": np.arange(200), "region": rng.integers(0, 8, 200), "tax": rng.uniform(0.05, 0.2, 200)})
sales = sales[sales.units > 0].merge(shops, on="shop")
sales["net"] = sales.units * sales.price * (1 - sales.tax)
sales["z"] = (np.log(sales.net) - np.log(sales.net).mean()) / np.log(sales.net).std()
daily = sales[sales.z.abs() < 3].pivot_table(index="day", columns="region", values="net", aggfunc="sum")
print(*daily.rolling(28).mean().iloc[-1])
print(*sales.groupby("region").net.quantile(0.9))
print(*sales.sort_values("net").net.cumsum().iloc[[n // 4, n // 2]], sales.net.corr(sales.price))
