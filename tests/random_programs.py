"""Writes random statements and loops, and compares their runs with and without compiling.

`python tests/random_programs.py FIRST COUNT` tries that many seeds.
"""

import collections
import contextlib
import math
import pathlib
import random
import sys
import tempfile
import types
import warnings

import numpy as np
from source_programs import Program, eagerly

import tensorcore as tc

DTYPES = "ddddddffllllibBHIhLe?DF"
SPECIAL = [0, 0, -0.0, 1, -1, np.inf, -np.inf, np.nan, 1e300, 1e38, 1e-300, 2.0**62, 127, 255]
FUNCTIONS = [
    "sqrt",
    "exp",
    "log",
    "sin",
    "tanh",
    "abs",
    "floor",
    "sign",
    "square",
    "log1p",
    "arcsin",
    "isnan",
    "rint",
    "negative",
    "conj",
    "reciprocal",
    "round",
]
EXPONENTS = ["2", "2", "2", "3", "0.5", "-1", "1.7", "4", "-2", "2.0", "0", "1", "7.0", "-6", "12.0"]
PAIRS = ["maximum", "minimum", "hypot", "arctan2", "copysign", "logical_and", "fmax", "add", "power", "logaddexp"]
MATH = [
    "sqrt",
    "exp",
    "log",
    "sin",
    "cos",
    "tanh",
    "fabs",
    "floor",
    "ceil",
    "isfinite",
    "atan",
    "asin",
    "gamma",
    "trunc",
]
CLASSES = [
    "int",
    "float",
    "bool",
    "complex",
    "round",
    "abs",
    "abs",
    "np.float32",
    "np.float64",
    "np.int32",
    "np.uint8",
    "np.int64",
    "np.float16",
]
LITERALS = ["0", "1", "1", "2", "2", "3", "-1", "7", "0.5", "0.25", "1.5", "-2.0", "0.1", "1e-3", "3.0", "True"] * 4
LITERALS += [
    "0.0",
    "1e308",
    "1e30",
    "255",
    "300",
    "-129",
    "2**62",
    "10**18",
    "1j",
    "(2-1j)",
    "np.inf",
    "np.nan",
    "math.pi",
]
HELPERS = """
g = 0.5
def mix(p, q=2):
    r = p * q + g
    return r - p
def pick(p, q):
    if p > q:
        return p - q, q
    return q, 1 / p
def steps(p):
    count = 0
    while count < 3 and abs(p) < 50:
        p = p * p + 1
        count += 1
    return count
half = lambda p: p / 2
def move(p, i, q):
    p[i] += q
    p[0], p[-1] = p[-1], p[i] / q
    return p[1]
def tally(o, p, q):
    global g
    o.t -= q
    for i in range(2):
        p[i] = p[i] * 2
    g = o.t / q
    p[1:] *= q
def pair(p, q):
    r = np.empty(2)
    r[0] = p
    r[1] = r[0] * q
    return r
"""
HELPER_LINES = HELPERS.count("\n") + 2


class Writer:
    """a, b, c, v and w are vectors; A, B and M are matrices; k has indices; x, y, s and t are numbers."""

    def __init__(self, rng, has_loops):
        self.rng, self.has_loops = rng, has_loops
        self.indices, self.depth = [], 0
        self.bound = {0: ["x", "y", "o.t", "g", "d['p']"], 1: ["a", "b", "c", "o.u"], 2: ["A", "B"]}

    def pick(self, *options):
        """Each is a weight and a function."""
        return self.rng.choices(options[1::2], options[::2])[0]()

    def of(self, options):
        return self.rng.choice(options)

    def index(self):
        i = self.of(self.indices or ["0", "1", "-1", "2"])
        return self.of([i] * 12 + [f"{i} - 1", f"-{i}", f"({i} + 1) % n", f"k[{i}]", f"{i} // 2", f"{i} + 1"])

    def operator(self):
        return self.of(["+", "-", "*"] * 8 + ["/"] * 5 + ["//", "%", "<", ">=", "==", "!=", "&", "|", "^", ">>", "<<"])

    def leaf(self, ndim):
        name, of = self.of(self.bound[ndim]), self.of
        if ndim == 0:
            return self.pick(
                5, lambda: name, 4, lambda: of(LITERALS), 2, lambda: of(self.indices or ["n"]),
                6, lambda: f"{of(self.bound[1])}[{self.index()}]", 0.5, lambda: f"xs[{self.index()}]",
                2, lambda: of(["{}[{}, {}]", "{}[{}][{}]"]).format(of(self.bound[2]), self.index(), self.index()),
                0.3, lambda: of(["len(a)", "A.shape[1]", "b.size", "len(xs)"]),
            )  # fmt: skip
        if ndim == 1:
            return self.pick(
                12, lambda: name, 1, lambda: f"{name}[::-1]", 1, lambda: f"{name}[k]", 0.2, lambda: f"{name}[:1]",
                2, lambda: of(["{}[{}]", "{}[:, {}]"]).format(of(self.bound[2]), self.index()),
                0.1, lambda: f"{name}[{self.index()}:]", 0.5, lambda: of([f"np.zeros_like({name})", "np.ones(n)"]),
            )  # fmt: skip
        return self.pick(8, lambda: name, 0.7, lambda: f"{name}.T", 1, lambda: f"{name}[::-1, :]")

    def value(self, ndim, depth):
        if depth <= 0:
            return self.leaf(ndim)
        of = self.of

        def same():
            return self.value(ndim, depth - self.rng.randint(1, 2))

        def lower():
            return self.value(self.rng.randint(0, ndim), depth - self.rng.randint(1, 3))

        def pair(form):
            # Python would fill the memory for a huge shift.
            return form.replace("<< {}", "<< {} % 70").format(*self.rng.sample([same(), lower()], 2))

        options = [
            14, lambda: pair(f"({{}} {self.operator()} {{}})"), 1, lambda: f"({of('---+~')}{same()})",
            2, lambda: f"np.{of(FUNCTIONS)}({same()})", 1, lambda: pair(f"np.{of(PAIRS)}({{}}, {{}})"),
            1.5, lambda: f"({same()} ** {of(EXPONENTS)})",
            0.7, lambda: of([pair("mix({}, q={})"), f"half({same()})", f"mix({same()})"]),
        ]  # fmt: skip
        if ndim < 2:
            reduction = of(["sum", "sum", "max", "min", "mean", "any", "argmax", "prod"])
            options += [
                1, lambda: f"({self.value(ndim + 1, depth - 1)}).{reduction}({of(['axis=-1', '0'])})",
                0.7, lambda: f"({self.value(ndim + 1, depth - 2)} @ {self.value(1, depth - 2)})",
            ]  # fmt: skip
        if ndim == 0:
            return self.pick(
                *options, 1.5, lambda: f"math.{of(MATH)}({same()})", 1.5, lambda: f"{of(CLASSES)}({same()})",
                1.5, lambda: pair(of(["min({}, {})", "max({}, {})", "({} or {})", "({} and {})"])),
                1, lambda: f"({same()} if {self.test()} else {same()})", 0.3, lambda: f"steps({same()})",
                0.5, lambda: of([f"move({self.leaf(1)}, {self.index()}, {same()})", pair("pair({}, {}).sum()")]),
                0.5, lambda: f"np.{of(['sum', 'max', 'linalg.norm'])}({self.value(self.rng.randint(1, 2), depth - 1)})",
                0.3, lambda: f"(abs({same()}) ** {of(['0.3', 'float(y)', '-0.5'])})",
            )  # fmt: skip
        options += [
            1.5, lambda: f"np.where({same()} > {lower()}, {lower()}, {same()})", 0.3, lambda: f"({same()}).copy()",
            1, lambda: f"np.roll({same()}, {of(['1', '-1', '2', 'n + 1'])}, {self.rng.randrange(ndim)})",
            0.4, lambda: f"np.clip({same()}, -1, {lower()})", 0.4, lambda: f"({same()}).astype({of(CLASSES[7:])})",
        ]  # fmt: skip
        if ndim == 2:
            forms = ["np.outer({}, {})", "({}[:, None] - {})", "np.add.outer({}, {})"]
            options += [2, lambda: of(forms).format(self.value(1, depth - 2), self.value(1, depth - 1))]
        return self.pick(*options)

    def test(self):
        def one():
            return f"{self.value(0, 1)} {self.of(['<', '>', '<=', '!=', '=='])} {self.value(0, 0)}"

        forms = ["{}", "{}", "{}", "{} and {}", "{} or not {}", "-1 < x < 9 and {}"]
        return self.of(forms).format(one(), one())

    def name(self, ndim):
        name = self.of([["s", "t", "s", "t", "x", "o.t", "g", "d['p']"], ["v", "w", "v", "a", "o.u"], ["M", "A"]][ndim])
        self.bound[ndim].append(name)
        return name

    def assignment(self):
        of, depth = self.of, self.rng.randint(1, 3)
        ndim = self.rng.choices([0, 1, 2], [7, 2.5, 0.7] if self.has_loops else [1, 5, 3])[0]
        value, equals = self.value(ndim, depth), of(["="] * 5 + ["+=", "+=", "-=", "*=", "/="])
        vector, matrix = of(self.bound[1]), of(self.bound[2])
        places = [
            [f"{vector}[{self.index()}]"] * 4
            + [f"{matrix}[{self.index()}, {self.index()}]", "xs[1]", f"{vector}[1:3]"],
            [f"{vector}[:]", f"{vector}[::-1]", f"{matrix}[{self.index()}]", f"{matrix}[:, 1]", f"{vector}[k]"],
            [f"{matrix}[:]", f"{matrix}[...]", f"{matrix}[::-1]"],
        ][ndim]
        other, i, j = of(self.bound[1]), self.index(), self.index()
        mask = of([f"{vector} > {self.leaf(0)}", "k > 1", f"abs({other}) < 2"])
        return self.pick(
            6, lambda: f"{self.name(ndim) if equals == '=' else of(self.bound[ndim])} {equals} {value}",
            5, lambda: f"{of(places)} {equals} {value}",
            1, lambda: f"{vector}[1:] {equals} {other}[:-1] * {self.leaf(0)} + {of(self.bound[1])}[1:]",
            0.7, lambda: f"{vector}[:{i}] {equals} {other}[:{i}] * {self.leaf(0)}",
            0.7 * (not self.has_loops), lambda: of([
                f"m = {mask}; {vector}[m] {equals} {of(['np.log', 'np.sqrt', '1 / '])}({other}[m]) * {vector}[m]",
                f"{vector}[{mask}] {equals} {self.leaf(0)}", f"{vector}[{mask}] = 2 * {vector}[{mask}]",
            ]),
            0.5, lambda: f"{self.leaf(ndim)}, {value}".join(["s, t = " if ndim == 0 else "m, r = ", ""]),
            0.5, lambda: f"{vector}[{i}], {other}[{j}] = {other}[{j}], {vector}[{i}]",
            0.4, lambda: of(["a, b = b, a", "v = w = a * 2 + 1", "v = a[1:][::-1]; w = v", "x, y = pick(x, y)"]),
            0.4 * self.has_loops, lambda: of([f"xs.append({self.value(0, 1)})", "s, t = np.array([x, y]) * 2"]),
            0.4, lambda: of([f"tally(o, {vector}, {self.leaf(0)})", f"move({vector}, {i}, {self.leaf(0)})"]),
            0.3, lambda: of(["d['q'] = str(x)", "xs.reverse()", "assert x != 3"]),
        )  # fmt: skip

    def loop(self):
        of, i = self.of, "ijl"[self.depth]
        outer = of(self.indices or ["3"])
        spans = ["n", "n", "1, n", "n - 1, -1, -1", "0, n, 2", outer, f"{outer}, n", "len(a)", "n + 1"]
        header, indices, names = self.pick(
            7, lambda: (f"for {i} in range({of(spans)}):", [i], []),
            1, lambda: (f"for e{i} in {of(['a', 'b[::-1]', 'tuple(xs)[:40]', '(1, 2.5)'])}:", [], [f"e{i}"]),
            1, lambda: (f"for {i}, e{i} in enumerate({of(self.bound[1])}):", [i], [f"e{i}"]),
            1, lambda: (f"for {i}, (e{i}, f{i}) in enumerate(zip(a, k)):", [i], [f"e{i}", f"f{i}"]),
            0.5, lambda: (f"for {i}, v in zip(reversed(range(n)), A):", [i], []),
            2, lambda: (f"while {i} < n - 1{of(['', '', ' and ' + self.leaf(0) + ' / x != 4'])}:", [i], []),
        )  # fmt: skip
        is_while = header.startswith("while")
        self.indices += indices
        self.bound[0] += names
        self.depth += 1
        body = [f"{i} += 1"] * is_while + self.block(self.rng.randint(1, 3))
        self.depth -= 1
        self.indices = [x for x in self.indices if x not in indices]
        lines = [f"{i} = -1"] * is_while + [header, *indented(body)]
        return lines + (["else:", *indented(self.block(1))] if self.rng.random() < 0.1 else [])

    def branch(self):
        lines = [f"if {self.test()}:"]
        leave = self.of(["break", "continue", "return x", "raise KeyError(x)"])
        is_leaving = self.depth and self.rng.random() < 0.25
        lines += indented([leave] if is_leaving else self.block(self.rng.randint(1, 2)))
        return lines + (["else:", *indented(self.block(1))] if self.rng.random() < 0.4 else [])

    def block(self, count):
        loops = self.has_loops * (1.5 if self.depth < 3 else 0)
        branches = 1.2 if self.has_loops else 0.2
        parts = [
            self.pick(8, lambda: [self.assignment()], loops, self.loop, branches, self.branch) for _ in range(count)
        ]
        return [line for part in parts for line in part]

    def program(self):
        body = self.loop() if self.has_loops else self.block(self.rng.randint(1, 4))
        ending = self.of(["return locals()", "return locals()", f"return {self.value(1, 2)}, {self.leaf(0)}", "pass"])
        start = ["global g", *self.of([[], ["s = t = 0"], ["s, t = 0.0, x"], ["v, w = a.copy(), b"]])]
        lines = ["def f(a, b, c, A, B, k, x, y, n, o, d, xs):", *indented([*start, *body, ending])]
        return HELPERS + "\n".join(lines) + "\n"


def indented(lines):
    return [f"    {line}" for line in lines]


def arguments_for(seed, variant):
    """The variants of one seed mostly have the same types, and other values and lengths."""
    types_rng, rng = random.Random(seed + (variant == 3)), random.Random(f"{seed} {variant}")
    n, danger = rng.choice([3, 4, 5, 5, 9, 9, 18]), rng.choice([0, 0, 0, 0.02, 0.1])
    draws = np.random.default_rng([seed, variant])
    common, transposed = types_rng.choice(DTYPES), rng.choice([0.05] * 5 + [0.9])

    def number():
        return (
            rng.choice(SPECIAL) if rng.random() < danger else rng.choice([rng.uniform(0.1, 3), rng.uniform(-9, 9), 2])
        )

    def array(*shape):
        dtype = np.dtype(common if types_rng.random() < 0.7 else types_rng.choice(DTYPES))
        usual = [draws.uniform(0.1, 3, shape), draws.uniform(-9, 9, shape), 2.0]
        values = np.choose(draws.integers(0, 3, shape), usual)
        values = np.where(draws.random(shape) < danger, draws.choice(SPECIAL, shape), values)
        with np.errstate(all="ignore"):
            values = values + 1j * values[::-1] if dtype.kind == "c" else values
            made = (np.nan_to_num(values).clip(-2e18, 2e18).astype("l") if dtype.kind in "iu" else values).astype(dtype)
        layout = rng.random()
        made = np.repeat(made, 2, -1)[..., ::2] if layout < 0.1 else made
        made = np.asfortranarray(made) if rng.random() < transposed else made
        made.flags.writeable = layout < 0.99
        return made

    def scalar():
        kind = types_rng.choice([float] * 5 + [int] * 3 + [complex, bool, *(np.dtype(x).type for x in common + "dl")])
        value = number()
        with np.errstate(all="ignore"):
            return kind(value) if np.dtype(kind).kind in "fcb" else kind(abs(np.nan_to_num(value)) % 100)

    a, b, c, big_a, big_b = array(n), array(n), array(n), array(n, n), array(n, n)
    b = types_rng.choice([b] * 8 + [a, a[::-1], big_a[0], big_a[:, 1]])
    k = np.array([rng.randrange(-1, n + (rng.random() < danger)) for _ in range(n)])
    o = types.SimpleNamespace(t=scalar(), u=types_rng.choice([array(n), array(n), a]))
    return [a, b, c, big_a, big_b, k, scalar(), scalar(), n, o, {"p": scalar()}, [float(number()) for _ in range(n)]]


def has_wrong_types(text, seed):
    namespace = {"np": np, "math": math}
    with warnings.catch_warnings(action="ignore"), contextlib.suppress(Exception):
        try:
            exec(text, namespace)
            namespace["f"](*arguments_for(seed, 0))
        except TypeError:
            return True
    return False


def try_seed(seed, folder):
    """Gives the classes of the plans that ran."""
    rng = random.Random(seed)
    has_loops = rng.random() < 0.4
    text = Writer(rng, has_loops).program()
    while rng.random() < 0.9 and has_wrong_types(text, seed):
        text = Writer(rng, has_loops).program()
    with eagerly(has_loops or rng.random() < 0.25, rng.choice([None, None, 2, 7])):
        program = Program(text, folder)
        for variant in (0, 1, 2, 3, 4, 5):
            action = rng.choice(["always"] * 3 + ["error"])
            errstate = rng.choice(
                [{}] * 6 + [{"all": "ignore"}, {"all": "raise", "under": "ignore"}, {"divide": "ignore"}]
            )
            program.plain["g"] = program.guarded["g"] = 0.5
            plain, guarded = program.outcomes(lambda: arguments_for(seed, variant), action, **errstate)  # noqa: B023
            if plain != guarded:
                listing = "\n".join(
                    f"{i:3} {line}" for i, line in enumerate(program.text.splitlines(), 1) if i > HELPER_LINES
                )
                raise AssertionError(
                    f"seed {seed}, variant {variant}, {action}, {errstate}\n{listing}\n{difference(plain, guarded)}"
                )
    compiled = program.compiled()
    program.forget()
    pathlib.Path(program.path).unlink()
    return compiled


def difference(plain, guarded, path=""):
    if isinstance(plain, dict) and isinstance(guarded, dict) and plain.keys() == guarded.keys():
        return "".join(difference(plain[key], guarded[key], f"{path}/{key}") for key in plain)
    if isinstance(plain, list | tuple) and isinstance(guarded, list | tuple) and len(plain) == len(guarded):
        return "".join(difference(*pair, f"{path}/{i}") for i, pair in enumerate(zip(plain, guarded, strict=True)))
    if isinstance(plain, dict) and isinstance(guarded, dict):
        plain, guarded = ((sorted(x), x.get("error")) for x in (plain, guarded))
    return "" if plain == guarded else f"{path}:\n  plain    {plain!s:.400}\n  compiled {guarded!s:.400}\n"


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    tally = collections.Counter()
    with tempfile.TemporaryDirectory() as scratch, tc.accelerate(compile=False):
        for each in range(first, first + count):
            try:
                tally.update(try_seed(each, pathlib.Path(scratch)) or ["nothing"])
            except AssertionError as failure:
                print(str(failure)[:2500], flush=True)
                tally["different"] += 1
    print(dict(tally))
    sys.exit(tally["different"] > 0)
