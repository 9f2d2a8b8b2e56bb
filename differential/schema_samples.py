"""The raw material of schema mutations: values on and around each edge of the format."""

from collections.abc import Callable, Sequence
from random import Random


def _words(text: str) -> list[str]:
    """The pieces between semicolons."""
    return text.split(";")


def _one_of(text: str) -> Callable[[Random], str]:
    return lambda random: random.choice(_words(text))


def _joined(pieces: Sequence[str], most: int) -> Callable[[Random], str]:
    return lambda random: "".join(random.choices(pieces, k=random.randint(1, most)))


SCALARS = _words(
    ";~;null;Null;NULL;nULL;'';\" \";true;True;TRUE;tRUE;false;yes;no;on;0;1;7;+7;-7;-0;017;00;0x1F;0X1F;-0x1;0o17;"
    "0b11;1_000;1:30;7.0;5.;.5;1e3;1e999;.inf;-.inf;+.nan;.NaN;inf;nan;4294967295;4294967296;18446744073709551616;"
    "2024-02-30;[];{};[a];[[]];[~];{a: b};{warn};{warn: 1};[a:];[Why?];!warn;!out ~;!x;!!null;!!null ~;!!str;'7';é"
)
STYLES = _words(
    "'{}';\"{}\";|-\n{};>-\n{};!!str {};!!int {};!!float {};!!bool {};!!null {};!!int |-\n{};!!bool '{}';!x {};! {};"
    "!{};[{}];{{{}}};{} # note;{}#;\t{}\t;{}s;0{};+{};&a {}"
)
KEY_STYLES = _words("{}s;'{}';{} ;_{};!!str {};!x {};&k {};[{}];<<;~;0;1;true")

_CONTENT = _words(
    "list;list ;list(ordered);list(bullet) ;list(x);table;table ;paragraph ;code;code(lang=sh);code(lang=);heading(3);"
    "heading(2);heading(+4);html;thematicBreak;blockquote ;(;);(list | table);(list code);(|table);|;+;*;?; ;\r;List"
)
_PATTERN = _words(
    r".+;.*;[a-z]+;[0-9];\w+;\d;\p{L}+;(;);(?:;(?i);(?x);(?=a);(?<n>.);\1;\z;\Z;[[:alpha:]];[;];{;{1, 2};{,3};*;|;#;"
    r"\b;\<;\x{41};(?-u);\w{300}; "
)
_MESSAGE = _words(
    "`; ;`stage`;`stage=idea`;`stage=raw`;`raw=idea`;`oven`;`needs`;`NEEDS`;`catch_all`;`optional`;`to`;`tags`;`title`;"
    "`Source: <who>`;`Source: <what>`;`Source: <>`;`source: <x>`;`a=b=c`;`utensil`;`settings`;`uses`;`strict`;`a-b`"
)

# For each key, text of the kind that it takes, right or nearly so.
BY_KEY: dict[str, Callable[[Random], str]] = {
    "name": _one_of("a;a-1;A;a_b;1a;;_default;NEEDS;needs;MENTIONS;recipe;é"),
    "version": _joined(_words("1.0.0;1.0.0;1.0.0;1.0;0;.;-;+;-rc.1;-01;+01;-0a;v;99999999999999999999; "), 2),
    "to_schema": _one_of("*;pantry;kitchen;a@1.0.0;A;;**"),
    "system_message": _joined(_MESSAGE, 3),
    "content": _joined(_CONTENT, 4),
    "item_pattern": _joined(_PATTERN, 3),
    "value_pattern": _joined(_PATTERN, 3),
    "Grams": _joined(_PATTERN, 3),
    "heading": _one_of("Method;METHOD;Method ;Me thod;Remarks;Amounts;Settings;Relationships;Méthod"),
    "key": _one_of("id;mem;type;tags;created_date;relationships;stage;method;title;_x;heat"),
    "field_type": _one_of("string;number;date;boolean"),
    "severity": _one_of("warn;block"),
    "mode": _one_of("open;strict"),
    "per_edge_description": _one_of("required;forbidden;optional"),
    "manual_authoring": _one_of("allow;forbidden"),
    "check_kind": _one_of("conformance;x-;x-a;x--a;x-a-;x-a--b;x-A;review"),
    "title": _one_of("Kettle;Breakfast;Teapot;; ;!!!;a\tb;\ta\n;—;茶;½;a\x85b;" + "a" * 190 + ";" + "a" * 191),
    "target": _one_of("green-tea;teapot;Kettle;a--b;a/b;a//b;-a;; ;a b;茶;a_b;a:b;e\u0301"),
    "rel_type": _one_of("needs;NEEDS;PART_OF;VARIES;MENTIONS;_default;LIKES;part of;;REPLACES"),
    "stage": _one_of("idea;dropped;Tested;;idea,tested"),
    "cook": _one_of("ada;;ada,;Ada; ada ;ada bo"),
    "serves": _one_of("2.0;+2;1e3;inf;NaN;1_0;0x1;; 2;٢;.;5."),
    "vegan": _one_of("true;1;True;yes;"),
    "retry_on": _one_of("2026-13-45;2026-3-1;2026-03-01T09:00:00Z;2026-03-01T09:00;;٢٠٢٦-٠٣-٠١;2026-03-01\n"),
}

# A key that the mapping must have, and the key and value to set beside it.
ADDITIONS = [
    addition.split(" ", 2)
    for addition in _words(
        "sections examples [a];sections examples ~;sections propagating_relationships [];sections last_resort true;"
        "sections propagating_relationships ~;sections exemplar {title: Pan};sections << {};"
        "sections exemplar {title: Pan, sections: {settings: '[[a]]', relationships: x}};"
        "sections constraints [[unique, [tags]]];sections constraints [[unique]];"
        "sections constraints [[unique, [tags], warn, x]];sections constraints [{kind: unique, fields: }];"
        "sections constraints [{kind: requires_when, field: heat, when_field: serves, when_value: '2',"
        " severity: block}];"
        "sections constraints [{kind: requires_when, field: tags, when_field: type, when_value: recipe,"
        " severity: block}];"
        "sections required_outgoing [{relationships: [], cardinality: at_least_one, severity: block}];"
        "sections required_outgoing [{relationships: [MENTIONS], cardinality: at_least_one, severity: block}];"
        "field_type optional true;field_type optional ~;field_type required true;field_type required ~;"
        "field_type enum_values [];field_type enum_values ;field_type default_value idea;"
        "field_type init_timestamp true;"
        "field_type auto_timestamp true;field_type value_pattern '.';heading required true;heading catch_all true;"
        "heading content paragraph;heading content paragraph*;heading example x;heading format_severity warn;"
        "heading item_pattern '.*';heading table {columns: []};heading table {columns: [a]};heading table ;"
        "target to a;target type ~;target description x;target description ' ';target rel_type ~;"
        "value rel_types [NEEDS];value rel_types [];value rel_type ~;value severity block;to_value min_related 0;"
        "to_value severity warn;stage heat low;stage heat ' ';stage type recipe;stage _x a;stage tags a;stage id a;"
        "stage created_date 2026-01-01;stage last_modified now;method relationships a;method other a;"
        "default_weight acyclic true;default_weight source_types [utensil];default_weight manual_authoring forbidden;"
        "default_weight per_edge_description required;community alias_target_rel_type ~;"
        "community cross_mem_relationships [];condition_section open_values [];condition_section status_field ~"
    )
]

# Lines for an exemplar's sections.
LINES = _words(
    ";;3. Pour it.;3. pour it.;- Pour it.;   more words;   - nested;3.;3. \\*Pour it.;3. **Pour** it.;3. > Pour it.;"
    "text;```;```sh;~~~;```\n# a\n```;    # code;# One;## Two;"
    "## Two\ntext;## Method\ntext;### Three;##;===;---;> quote;"
    "> ```;<div>;| Milk | 20 |;| Milk | *20* |;| Milk | some |;| Milk | 20;Milk | 20;| Milk |;| a | 1 | 2 |;"
    "| a \\| b | `1` |;[[cup]];[[Cup]];[[]];`[[Cup]]`;[[green-tea]];[[a:b]];[[a--b]];[[exemplar:a]];[[exemplar--a]];"
    "[[a/b--c]];[[cup|Cup]];[[cup |Cup]];[[ cup ]];[[../cup.md#x]];[[cup.md.md]];[[a::b]];[[--a]];[[[cup]];[[cup;"
    "\r;\x07;\t;[r]: url"
)

OPENINGS = [b"", b"---\n", b"# note\n", b"%YAML 1.2\n---\n", b"%YAML 2.0\n---\n", b"---\n---\n", b"\xff\xfe", b" "]
OPENINGS += [b"\xef\xbb\xbf" + opening for opening in (b"", b"\n", b"# note\n", b"---\n", b"\xef\xbb\xbf")]
ENDINGS = [b"", b"", b"...\n", b"---\n", b"---\na: b\n", b"...\n# note\n", b"...\nx", b"\x1a", b"\t\n"]
BYTES = [b"", b"\xe9", b"\0", b"\x7f"]
BYTES += map(str.encode, [*"\t \n:#'\"[]{,&*!|>%@`\\é😀\u2028\ufeff", ": ", "- ", "? ", " #"])
