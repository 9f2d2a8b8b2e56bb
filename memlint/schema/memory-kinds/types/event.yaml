name: event
description: Something that happened at a time.
when_to_use: For a release, an incident, a meeting or any other dated occurrence.
sections:
  - key: content
    heading: Content
    required: true
    search_weight: 10.0
  - key: notes
    heading: Notes
    catch_all: true
    search_weight: 1.0
metadata_fields:
  - key: memory_kind
    description: The kind, for tools that read it from a field. It repeats the type.
    field_type: string
    enum_values: [event]
    filterable: equality
title_weight: 50.0
text_fields: [content, notes]
hierarchy_relationship: DERIVES_FROM
updatable_fields: [title, content, notes, memory_kind, tags]
health_required_fields: [content]
staleness_threshold_days: 365
write_rules:
  - Keep to one event per entity.
