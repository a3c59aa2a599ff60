# Copy this file to config.yaml in the data folder, and keep the lines that you change. It shows the defaults.
# Changes apply at once. The environment overrides any key: DEERFLOW_PROJECTS__TRASH_RETENTION_DAYS=90.
# docs/configuration.md explains each key and gives its bounds.

projects:
  instructions_max_bytes: 8192
  shelf_index_max_entries: 50
  shelf_index_max_bytes: 4096
  trash_retention_days: 30
  summaries_enabled: true
  summary_max_bytes: 256
  summary_model_name: null
  summary_timeout_seconds: 60
  search_enabled: true

uploads:
  max_files: 10
  max_file_size: 52428800
  max_total_size: 104857600
  max_import_size: 5368709120
  max_user_size: 107374182400
  auto_convert_documents: true

memory:
  enabled: true
  quiet_seconds: 5

# The first model. Null leaves a value to the model settings page, where more models can be added.
model:
  base_url: null
  name: null
  api_key: null
  context_tokens: null
  concurrent_calls: null
  vision: null
  search_first: null
  timeout_seconds: 300

runs:
  max_tool_rounds: 25
  timeout_seconds: 900
  max_concurrent: 128

reviews:
  confirm_above_tokens: 200000

# Single sign-on, which docs/accounts.md describes. Restart the server after first setting the issuer.
auth:
  oidc:
    issuer: null
    client_id: null
    client_secret: null
    name: null
    scopes: openid profile email
    groups_claim: groups
    allowed_groups: []
    allowed_domains: []
    session_hours: 24
