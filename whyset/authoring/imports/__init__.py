"""Tag catalogues from what a team has already: Grafana dashboards and Prometheus rules."""
