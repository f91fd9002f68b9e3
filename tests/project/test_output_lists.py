def test_a_listed_output_shows_its_private_front_matter(folder):
    rules = "- {from: steps/*.mds, id: steps, to: '{name}.md'}\n- {from: index.mds, to: index.md}"
    folder.write(
        {
            "mdsc.yaml": f"format: 1\noutputs:\n{rules}\n",
            "steps/ship.mds": "---\n_summary: Ships it.\n---\nShip.\n",
            "index.mds": "@for step in outputs.steps:\n{{step.name}}: {{step._summary}}\n@end\n",
        }
    ).mdsc("build")
    assert folder.read("dist/index.md") == "ship: Ships it.\n"
    assert folder.read("dist/ship.md") == "Ship.\n"
