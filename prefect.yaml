# Deploys the flows to work pools. `crowdvoice serve` needs none of this.
# In this folder: `prefect deploy --name retrain`. A worker must see the folder at the same path.
# A deployment has its schedule from params.yaml once `schedules.on_workers` lists it.
build:
  - crowdvoice.flows.deployments.describe_workspace: {id: workspace}

pull:
  - prefect.deployments.steps.set_working_directory: {directory: "{{ workspace.folder }}"}

definitions:
  shared: &shared
    parameters: {folder: "{{ workspace.folder }}"}
    concurrency_limit: {limit: 1, collision_strategy: CANCEL_NEW}

deployments:
  - <<: *shared
    name: refresh
    entrypoint: crowdvoice.flows.pipeline.refresh
    schedules:
      - cron: "{{ workspace.refresh.cron }}"
        timezone: "{{ workspace.timezone }}"
        active: "{{ workspace.refresh.active }}"
    work_pool: {name: crowdvoice-cpu}

  - <<: *shared
    name: retrain
    entrypoint: crowdvoice.flows.pipeline.retrain
    schedules:
      - cron: "{{ workspace.retrain.cron }}"
        timezone: "{{ workspace.timezone }}"
        active: "{{ workspace.retrain.active }}"
    work_pool: {name: crowdvoice-gpu}

  - <<: *shared
    name: prune
    entrypoint: crowdvoice.flows.pruning.prune
    schedules:
      - cron: "{{ workspace.prune.cron }}"
        timezone: "{{ workspace.timezone }}"
        active: "{{ workspace.prune.active }}"
    work_pool: {name: crowdvoice-cpu}
