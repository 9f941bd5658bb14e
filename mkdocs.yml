site_name: outsample
site_description: Which model should I use, and how well will it do on new data?

theme:
  name: readthedocs
  highlightjs: false  # it would come from a CDN

validation:
  omitted_files: warn
  anchors: warn

nav:
  - Start:
      - index.md
      - tutorial.md
      - coming-from.md
  - Worked examples:
      - examples/credit-risk.md
      - examples/clinical.md
      - examples/pricing.md
  - Describe your data:
      - how-to/splits.md
      - how-to/targets.md
      - how-to/text.md
      - how-to/pictures.md
      - how-to/unlabelled.md
      - how-to/links.md
      - how-to/large-tables.md
  - Choose the model:
      - how-to/readable.md
      - how-to/your-own.md
      - how-to/score.md
  - Make a decision:
      - how-to/thresholds.md
      - how-to/fairness.md
      - how-to/predictions.md
  - Put it to use:
      - how-to/export.md
      - how-to/monitor.md
  - Work without a target:
      - how-to/clustering.md
      - how-to/baskets.md
      - how-to/topics-and-sentences.md
      - how-to/nearest.md
  - Look up:
      - reference.md
      - tables.md
      - features.md
      - learners.md
      - measures.md
      - findings.md
      - report.md
  - Check the method:
      - estimate.md
      - benchmarks.md
      - architecture.md
