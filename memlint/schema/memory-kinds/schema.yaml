name: memory-kinds
version: 1.0.0
description: Ten kinds of memory as entity types, and six relations between them.
when_to_use: For an agent's memory that is sorted by kind.
types:
  - observation
  - reflection
  - persona
  - concept
  - entity
  - claim
  - relation
  - event
  - conversation
  - decision
relationships:
  mode: strict
  definitions:
    - name: RELATED_TO
      description: The two memories bear on each other.
      default_weight: 1.0
      per_edge_description: optional
    - name: SUPERSEDES
      description: This memory replaces the target.
      default_weight: 2.0
      per_edge_description: optional
      acyclic: true
    - name: CONTRADICTS
      description: This memory and the target cannot both be true.
      default_weight: 2.0
      per_edge_description: optional
    - name: DERIVED_FROM
      description: This memory was put together from the target, among others.
      default_weight: 2.0
      per_edge_description: optional
      acyclic: true
    - name: REFLECTS_ON
      description: This memory draws a lesson from the target.
      default_weight: 2.0
      per_edge_description: optional
      acyclic: true
    - name: DERIVES_FROM
      description: This memory is one piece split from the target.
      default_weight: 2.0
      per_edge_description: optional
      acyclic: true
    - name: REFERENCES
      description: The text links to the target. The engine writes these rows itself.
      default_weight: 0.5
    - name: _default
      description: The weight of any other edge.
      default_weight: 1.0
alias_target_rel_type: REFERENCES
community:
  resolution: 1.0
  seed: 1
