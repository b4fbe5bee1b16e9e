"""The check that keeps the modules of src/ from importing each other."""

import pytest

from devtools import floors


@pytest.mark.parametrize(
    ("path", "code", "count"),
    [
        ("write/say.rs", "use crate::store;\nuse crate::{jobs, pg::{self, Db}};\n// crate::api", 0),
        ("write/say.rs", "use super::graph;", 0),
        ("write/say.rs", "use crate::evolve::pass;", 1),
        ("write/say.rs", "use crate::{\n    pg::{self, Db},\n    llm,\n};", 1),
        ("write/say.rs", "fn f() { super::super::graph::lookup() }", 1),
        ("pg/mod.rs", "fn f() { super::config::scope() }", 1),
        ("attic.rs", "", 1),
    ],
)
def test_a_module_may_use_only_those_below_it(tmp_path, path, code, count):
    (tmp_path / path).parent.mkdir(exist_ok=True)
    (tmp_path / path).write_text(code)
    assert len(list(floors.violations(tmp_path))) == count
