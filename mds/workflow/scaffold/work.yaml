format: 1
kind: $kind
risk: $risk
# `devflow render plan` describes an item's keys.
items:
