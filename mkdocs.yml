site_name: outsample
site_description: Which model should I use, and how well will it do on new data?

theme:
  name: readthedocs
  highlightjs: false  # it would come from a CDN

validation:
  omitted_files: warn
  anchors: warn

nav:
  - index.md
  - tutorial.md
  - coming-from.md
  - How to:
      - how-to/costs.md
      - how-to/operating-point.md
      - how-to/fairness.md
      - how-to/reasons.md
      - how-to/intervals-and-sets.md
      - how-to/ordered-classes.md
      - how-to/pricing.md
      - how-to/follow-up.md
      - how-to/groups.md
      - how-to/time.md
      - how-to/test-and-seal.md
      - how-to/export.md
      - how-to/monitor.md
      - how-to/wide-tables.md
      - how-to/text-and-ranking.md
      - how-to/your-own.md
      - how-to/large-tables.md
      - clustering.md
      - baskets.md
      - topics-and-sentences.md
      - nearest.md
  - Reference:
      - reference.md
      - tables.md
      - learners.md
      - rules.md
      - features.md
      - readable.md
      - measures.md
      - findings.md
      - report.md
  - Background:
      - estimate.md
      - benchmarks.md
      - architecture.md
