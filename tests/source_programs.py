"""Runs a program with and without its guards, and describes all that the program could tell of a run."""

import contextlib
import copy
import itertools
import math
import sys
import traceback
import types
import warnings

import numpy as np
import pytest

import tensorcore as tc
from tensorcore.accelerator.source import guards, modules, sites
from tensorcore.accelerator.source.inputs import Unsupported
from tensorcore.accelerator.source.loops import control

_numbers = itertools.count()
needs_compiling = pytest.mark.skipif(not guards.CAN_COMPILE, reason="this build of Python runs source uncompiled")


def all_guards(path=None):
    scopes = [scope for scope in list(modules.scopes) if path in (None, scope.path)]
    return [guard for scope in scopes for guard in (*scope.guards.values(), *scope.heads.values())]


@contextlib.contextmanager
def eagerly(uses_llvm=True, turns_between_pauses=None, is_picky=True):
    """Every site is compiled at once. If this `is_picky`, a fault in the compiler is raised."""
    refuse, rewritten = sites._refuse, modules.Source._rewritten

    def refuse_loudly(guard, error):
        if is_picky and not isinstance(error, Unsupported):
            raise error
        refuse(guard, error)

    def with_all_due(source, tree, rewriter, original):
        code = rewritten(source, tree, rewriter, original)
        for scope in rewriter.scopes:
            for guard in (*scope.guards.values(), *scope.heads.values()):
                guard.due = 0
                sites.history_of(guard).has_waited = not guard.is_head
        return code

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sites, "_will_pay", lambda *_: True)
        patch.setattr(sites, "_look_again", lambda guard, after=0: setattr(guard, "due", guard.spent))
        patch.setattr(sites, "_refuse", refuse_loudly)
        for name in ("_QUICK_SECONDS", "_LEAST_REGION_SECONDS", "_PLAN_SECONDS"):
            patch.setattr(sites, name, 0)
        patch.setattr(sites, "_COLD_SECONDS", 0)
        patch.setattr(sites, "_LONGEST_SMALL_SECONDS", math.inf)
        patch.setattr(sites, "MOST_COMPILED", math.inf if uses_llvm else 0)
        patch.setattr(control, "_LEAST_GAIN", -math.inf)
        patch.setattr(control, "_HEAVY_SECONDS", math.inf)
        patch.setattr(control, "_TURNS_BETWEEN_PAUSES", turns_between_pauses or control._TURNS_BETWEEN_PAUSES)
        patch.setattr(modules, "_SHORTEST_REST", math.inf)
        patch.setattr(modules, "has_loop", lambda node: True)
        patch.setattr(modules, "_BACKWARD_JUMPS", range(256))
        patch.setattr(modules.Source, "_rewritten", with_all_due)
        with tc.accelerate():
            yield


class Program:
    """Its text defines `f`. It must be made while compiling is on."""

    def __init__(self, text, folder):
        self.path = str(folder / f"program{next(_numbers)}.py")
        self.text = f"import cmath, math\nimport numpy as np\n{text}"
        with open(self.path, "w", encoding="utf-8") as file:
            file.write(self.text)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", SyntaxWarning)
            code = compile(self.text, self.path, "exec", dont_inherit=True)
        self.plain, self.guarded = ({"__name__": "program"} for _ in range(2))
        eval(code, self.plain)
        exec(code, self.guarded)
        assert guards.is_guarded(self.guarded["f"])
        modules._busy.update({(self.path, line): -math.inf for line in range(self.text.count("\n") + 2)})

    def plans(self):
        return [plan for guard in all_guards(self.path) for plan in sites.history_of(guard).plans]

    def compiled(self):
        """The classes of the plans that have run."""
        return {type(plan).__name__ for plan in self.plans() if plan.runs}

    def reasons(self):
        return {guard.node.lineno - 2: sites.history_of(guard).reason for guard in all_guards(self.path)}

    def outcomes(self, make_arguments, action="always", **errstate):
        """Plain, and then guarded."""
        return [outcome(x, make_arguments(), action, errstate) for x in (self.plain, self.guarded)]

    def check(self, *arguments, action="always", times=3, **errstate):
        for _ in range(times):
            plain, guarded = self.outcomes(lambda: copy.deepcopy(arguments), action, **errstate)
            assert guarded == plain
        return self

    def forget(self):
        modules.scopes -= {scope for scope in modules.scopes if scope.path == self.path}
        modules._busy.clear()


def outcome(namespace, arguments, action, errstate):
    seen = {"arguments": arguments}
    with warnings.catch_warnings(record=True) as caught, np.errstate(**errstate):
        warnings.simplefilter(action)
        try:
            seen["result"] = namespace["f"](*arguments)
        except Exception as error:
            frames = list(traceback.walk_tb(error.__traceback__))[1:]
            seen["error"] = type(error).__name__, str(error), [(frame.f_code.co_name, line) for frame, line in frames]
            if sys.version_info < (3, 12) and type(error) is UnboundLocalError:
                seen["error"] = str(error)  # Its line may be that of a store which Python has fused with the load.
            seen["variables"] = dict(sorted(frames[0][0].f_locals.items()))
    seen["warnings"] = [(x.category.__name__, str(x.message), x.filename, x.lineno) for x in caught]
    kinds = (types.ModuleType, types.FunctionType, type)
    seen["globals"] = {k: x for k, x in sorted(namespace.items()) if k[0] != "_" and not isinstance(x, kinds)}
    arrays = []
    return {key: describe(value, arrays) for key, value in seen.items()}


def describe(x, arrays):
    """`arrays` has those that were met before, so that aliases show."""
    if isinstance(x, np.ndarray):
        for number, other in enumerate(arrays):
            if other is x:
                return "the array", number
        shared = [number for number, other in enumerate(arrays) if np.shares_memory(x, other)]
        arrays.append(x)
        strides = [stride for length, stride in zip(x.shape, x.strides, strict=True) if length > 1 and x.size]
        return type(x).__name__, x.dtype.char, x.shape, strides, x.flags.writeable, shared, repr(x.tolist())
    if isinstance(x, dict | types.SimpleNamespace):
        return {key: describe(value, arrays) for key, value in (x if type(x) is dict else vars(x)).items()}
    if isinstance(x, tuple | list) and len(x) > 100_000:
        return type(x).__name__, len(x)
    if isinstance(x, tuple | list):
        return type(x).__name__, [describe(item, arrays) for item in x]
    if isinstance(x, int | float | complex | np.generic | str | range):
        return type(x).__name__, hex(x) if type(x) is int else repr(x)
    return type(x).__name__
