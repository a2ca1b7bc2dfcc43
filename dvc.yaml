# The one definition of the graph. `dvc repro` and `crowdvoice run` both follow it.
# DVC deletes a stage's outputs before it runs; `persist` marks those that must outlast that.
vars:
  # A capability that reads another `needs` its scores to score, and its `model` to train.
  # One that reads none names the snapshot for both.
  # It `uses` the code of the capability whose methods it fits inside its own, else only its own.
  # Two run at a time, in this order, so the slowest go first.
  - capabilities:
      opinions: {needs: data/snapshot, model: data/snapshot, uses: models/opinions}
      headline: {needs: data/scores/opinions, model: data/registry/opinions, uses: models/sentiment}
      suggest: {needs: data/snapshot, model: data/snapshot, uses: models/suggest}
      themes: {needs: data/scores/opinions, model: data/registry/opinions, uses: models/themes}
      rank: {needs: data/snapshot, model: data/snapshot, uses: models/rank}
      digest: {needs: data/scores/themes, model: data/registry/themes, uses: models/digest}
      sentiment: {needs: data/scores/opinions, model: data/registry/opinions, uses: models/sentiment}

stages:
  collect:
    cmd: crowdvoice stage collect
    deps: [journal/parts, journal/requests, tasks/collect.py]
    params: [sources]
    outs:
      - data/raw: {persist: true}

  check:
    cmd: crowdvoice stage check
    deps: [data/raw, journal/requests, tasks/check.py, tasks/validation]
    params: [checks]
    outs:
      - data/checks: {persist: true}

  prepare:
    cmd: crowdvoice stage prepare
    deps: [data/checks/accepted.json, tasks/prepare.py, tasks/storage/indexing.py,
           tasks/storage/prepared.py, crowdvoice/core]
    outs:
      - data/prepared: {persist: true}

  snapshot:
    cmd: crowdvoice stage snapshot
    deps: [data/prepared, journal/requests, tasks/snapshot.py, tasks/storage/members.py]
    params: [snapshot]
    outs:
      - data/snapshot: {persist: true}

  embed:
    cmd: crowdvoice stage embed
    deps: [data/snapshot, tasks/embed.py, models/encoders, models/nlp]
    params: [seed, encoder, embed, training]
    outs: [data/embeddings]

  train:
    foreach: ${capabilities}
    do:
      cmd: crowdvoice stage train ${key}
      deps: ["${item.model}", data/embeddings, tasks/train.py, tasks/execution/job.py,
             "models/${key}", "${item.uses}", models/encoders, models/nlp, models/training,
             models/interface.py, models/model.py, models/persistence.py, models/state.py]
      params: [seed, encoder, training, "${key}"]
      outs: ["data/candidates/${key}"]
      plots:
        - data/losses/${key}: {x: step, y: loss}

  evaluate:
    foreach: ${capabilities}
    do:
      cmd: crowdvoice stage evaluate ${key}
      deps: ["data/candidates/${key}", data/snapshot, tasks/evaluate.py, tasks/execution/job.py,
             "models/${key}", "${item.uses}", models/encoders, models/nlp, models/training,
             models/interface.py, models/model.py, models/persistence.py, models/state.py]
      params: ["${key}"]
      outs: ["data/evaluation/${key}"]
      metrics:
        - data/metrics/${key}.json: {cache: false}
      plots:
        - data/metrics/${key}.csv: {cache: false, template: bar_horizontal, x: score, y: method}

  promote:
    foreach: ${capabilities}
    do:
      cmd: crowdvoice stage promote ${key}
      deps: ["data/evaluation/${key}", journal/requests, tasks/promote.py, tasks/storage/registry.py,
             models/promotion.py,
             "models/${key}", "${item.uses}", models/encoders, models/nlp, models/training,
             models/interface.py, models/model.py, models/persistence.py, models/state.py]
      params: ["${key}"]
      outs:
        - data/registry/${key}: {persist: true}

  score:
    foreach: ${capabilities}
    do:
      cmd: crowdvoice stage score ${key}
      deps: ["data/registry/${key}", "${item.needs}", data/prepared,
             tasks/score.py, tasks/scoring, tasks/execution/job.py,
             tasks/storage/members.py, tasks/storage/prepared.py, tasks/storage/scores.py,
             "models/${key}", "${item.uses}", models/encoders, models/nlp, models/training,
             models/interface.py, models/model.py, models/persistence.py, models/state.py]
      params: ["${key}"]
      outs:
        - data/scores/${key}: {persist: true}

  publish:
    cmd: crowdvoice stage publish
    deps: [data/scores, data/registry, data/prepared, data/checks, tasks/publish.py,
           tasks/publishing, tasks/storage/scores.py, crowdvoice/report, crowdvoice/trends]
    params: [report, checks]
    outs:
      - data/insights: {persist: true}
      - data/report: {persist: true}
