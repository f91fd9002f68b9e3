# What each tracker is and what it can do. `devflow tracker` reads the same facts at run time.
format: 1
fallback: unsupported

providers:
  github:
    modules: [_github.mds, _common.mds]
    facts:
      name: GitHub
      transport: cli
      size_cap: 60000
      key_grammar: ""
      ref_grammar: "#?[1-9][0-9]{0,8}"
      uuid_refs: false
      uppercase_refs: false
      example_ref: "#123"
      branch_token: "{n}"
      pr_link: Closes {ref}
      shipped_heading: Closed Issues
      batch_item: "i{n}:issue(number:{n}){...f}"
      batch_query: >-
        query($owner:String!,$name:String!){repository(owner:$owner,name:$name){{items}}}
        fragment f on Issue{number title state body labels(first:20){nodes{name}}}
      markers:
        shipped: <!-- devflow:shipped v{value} -->
        wave: <!-- devflow:wave-report wave:{value} -->
        traceability: <!-- devflow:traceability {value} -->
  jira:
    modules: [_jira.mds, _mcp.mds, _common.mds]
    facts:
      name: Jira
      transport: mcp
      size_cap: 32767
      key_grammar: "[A-Z][A-Z0-9_]{1,9}"
      ref_grammar: "[A-Z][A-Z0-9_]{1,9}-[1-9][0-9]{0,8}"
      uuid_refs: false
      uppercase_refs: false
      example_ref: PROJ-123
      branch_token: "{ref}"
      pr_link: Refs {ref}
      shipped_heading: Shipped Issues
      batch_item: "{ref}"
      batch_query: key in ({items})
      markers:
        shipped: devflow:shipped v{value}
        wave: devflow:wave {value}
        traceability: devflow:traceability {value}
  linear:
    modules: [_linear.mds, _mcp.mds, _common.mds]
    facts:
      name: Linear
      transport: mcp
      size_cap: 32767 # borrowed from Jira: Linear publishes no cap
      key_grammar: "[A-Z][A-Z0-9]{0,9}"
      ref_grammar: "[A-Z][A-Z0-9]{0,9}-[1-9][0-9]{0,8}"
      uuid_refs: true
      uppercase_refs: true
      example_ref: ENG-123
      branch_token: "{ref}"
      pr_link: Refs {ref}
      shipped_heading: Shipped Issues
      batch_item: "{key}"
      batch_query: team {items}
      markers:
        shipped: devflow:shipped v{value} · https://linear.app
        wave: devflow:wave {value} · https://linear.app
        traceability: devflow:traceability {value} · https://linear.app
