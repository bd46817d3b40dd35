apiVersion: v2
name: jinja
description: Jinja templates beside Go templates
version: 0.1.0
annotations:
  # With this, chartroom renders *.j2 templates as Jinja. Helm itself cannot.
  chartroom/jinja: "true"
