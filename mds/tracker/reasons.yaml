# Every reason that may stand in `DEGRADED (...)`. The prompts, `devflow` and the registry guard
# all read this file. A word in braces is filled in by whoever reports the reason.
unknown_provider: unknown tracker provider
unreadable: tracker configuration unreadable
mismatch: tracker configuration mismatch
oversized: tracker.md exceeds size bound
incomplete: tracker.md required fields incomplete — edit ~/.devflow/tracker.md
not_configured: tracker not configured
unusable_site: unusable site
no_mechanics: tracker mechanics unavailable
no_tool: no tracker tool for {capability}
unsupported: unsupported by {provider}
unsupported_transition: unsupported transition
ambiguous_ref: ambiguous issue reference
bad_ref: issue reference "{ref}" does not match {provider} reference grammar
no_refs: no parseable refs for provider {p}
foreign_ref: foreign issue reference {ref}
no_tracking_issue: no tracking issue for this run
no_dedup: dedup unavailable — duplicate possible
no_redaction: redaction unavailable
rate_limited: rate limited
no_pr: no PR
malformed_version: malformed version
archive_failed: "tech-debt archive failed for #{n}"
