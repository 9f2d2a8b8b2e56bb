"""What may be written for a field, in a few words."""

from memlint.schema.model import Field


def form_of(field: Field) -> str:
    """What stands after the key, such as `YYYY-MM-DD` or `open | closed`."""
    if field.enum_values:
        return " | ".join(field.enum_values)
    if field.value_pattern:
        return f"text that matches {field.value_pattern}"
    if field.serialization == "csv_array":
        return "text, text, …"
    return {"date": "YYYY-MM-DD", "number": "a number", "boolean": "true | false", "string": "text"}[field.field_type]
