%YAML 1.2
---
base: &base {a: 1, "b": [0x1F, 1e3, .inf, ~, no, '007']}
merged:
  <<: [*base]
  text: |
    two
    lines
  tagged: !!str 5
---
- "\u00fc"
