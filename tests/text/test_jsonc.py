import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hardwon.text.jsonc import Document

LAYOUTS = [
    "{}\n",
    '{"a": 1}',
    '{ "a": 1 }\n',
    '{\n  "a": 1\n}\n',
    '{\r\n\t"a": [1, 2]\r\n}\r\n',
    '{\n    "a": 1 // why, "quoted" }\n}\n',
    '// first\n{\n  /* "b": { */\n  "a": "http://x/*y*/"\n  // last\n}\n// after',
    "{ // nothing yet\n}\n",
    '{"a": 1 /* one */}',
    '{\n  "b": {\n    "mine": "Đ\\"✓"\n  },\n  "z": 1.50\n}\n',
    '{"b": {"c": [{"x": 1}]}}',
]


JSON5 = [
    "{a: 1,}",
    "{\n  a: 'it\\'s // not \"a\" comment }', // it's one\n  $z: [1, 2,],\n}\n",
    "{\n  b: {\n    c: ['x',],\n  },\n}\n",
    "{b: {'c': [\n  {x: true},\n]}}",
]


def test_json5_means_what_it_says():
    assert Document(JSON5[1], json5=True).get([]) == {
        "a": 'it\'s // not "a" comment }',
        "$z": [1, 2],
    }


@pytest.mark.parametrize("text", LAYOUTS + JSON5)
def test_adding_then_removing_gives_back_every_character(text):
    document = Document(text, json5=text in JSON5)
    path = ["b", "c", len(document.get(["b", "c"]) or [])]
    document.set(path, {"k": ["v"]})
    assert Document(document.text, json5=text in JSON5).get(path) == {"k": ["v"]}
    document.remove(path)
    assert document.text == text


def test_an_addition_follows_the_files_indent_and_line_ends():
    document = Document('{\r\n\t"a": 1 // why\r\n}\r\n')
    document.set(["b", "c"], 2)
    assert document.text == '{\r\n\t"a": 1, // why\r\n\t"b": {\r\n\t\t"c": 2\r\n\t}\r\n}\r\n'


def test_comments_around_a_removed_member_stay():
    document = Document('{\n  // a\n  "a": 1, // b\n  "b": 2, // c\n  "c": 3\n}')
    document.remove(["b"])
    assert document.get([]) == {"a": 1, "c": 3}
    assert all(comment in document.text for comment in ("// a", "// b", "// c"))


def test_the_last_of_two_equal_names_is_the_one_changed():
    document = Document('{"a": {"x": 1}, "a": {"y": 2}}')
    document.set(["a", "z"], 3)
    assert document.get(["a"]) == {"y": 2, "z": 3}


def test_null_gives_way():
    document = Document('{"hooks": null}')
    document.set(["hooks", "Stop", 0], 1)
    assert document.get([]) == {"hooks": {"Stop": [1]}}


@pytest.mark.parametrize("text", ["{", '{"a": 1,}', "[]", "null", "{} /* open", '{"a": "open}'])
def test_what_is_not_a_json_object_is_refused(text):
    with pytest.raises(ValueError):
        Document(text)


names = st.text('ab/*"\\\n', max_size=3)
values = st.recursive(
    st.none() | st.integers() | names,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(names, inner, max_size=3),
    max_leaves=6,
)


@settings(deadline=None, database=None, derandomize=True)
@given(st.dictionaries(names, values, max_size=4), names, values, st.sampled_from([None, 0, 2]))
def test_edits_agree_with_a_dict(model, name, value, indent):
    text = json.dumps(model, indent=indent).replace(",\n", ", // a comment, {\n")
    document = Document(text)
    document.set([name], value)
    model[name] = value
    for doomed in sorted(model):
        assert Document(document.text).get([]) == model
        document.remove([doomed])
        del model[doomed]
    assert document.get([]) == {}
