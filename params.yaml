# The random seed of the word vectors and of every method.
seed: 0

# What the text is read with: best, fast, or auto to choose by the store's size. word2vec needs
# no download. It may also be the folder of a pretrained model.
encoder: "auto"

# The sites that each run crawls: a list of {spider: skytrax, urls: [...]}.
sources:
  - spider: "skytrax"
    urls:
      - "sample:/review-pages/a-z-airline-reviews/"
  - spider: "amazon"
    urls:
      - "sample:/product-reviews/B0SAMPLE01?sortBy=recent"
      - "sample:/product-reviews/B0SAMPLE02?sortBy=recent"
      - "sample:/product-reviews/B0SAMPLE03?sortBy=recent"
      - "sample:/dp/B0SAMPLE04"
      - "sample:/product-reviews/B0SAMPLE05?sortBy=recent"
      - "sample:/product-reviews/B0SAMPLE06?sortBy=recent"
    domain: "books"
  - spider: "karaoke"
    urls:
      - "sample:/api/works"
    preset: "sample"

# The folders whose new files each run imports: a list of {folder: inbox, domain: shop}.
inboxes: []

# The queries whose new rows each run imports: a list of {url: ..., query: ..., cursor: id}.
databases: []

# The databases or folders that get the tables after each run: a list of {url: ...}.
exports: []

# Limits on new data. Broken data is quarantined, and a shift only raises an alert.
checks:
  # A batch is quarantined if more than this share of the rows that should have a text lack
  # one.
  max_empty_text: 0.5
  # A batch is quarantined if more than this share of its ratings are off their scale.
  max_off_scale: 0.05
  # A batch is quarantined if more than this share of its texts are one and the same.
  max_repeated_text: 0.5
  # Fewer copies of a text than this never fail a batch, however small it is.
  min_repeats: 10
  # A batch is quarantined if more than this share of the rows that would have had a field, such
  # as the date, lack it.
  max_field_loss: 0.9
  # It is a problem if more than this share of a file's rows, ratings or dates cannot be read.
  max_rejected: 0.02
  # An alert is raised if more than this share of the texts moved to another language.
  max_language_shift: 0.5
  # An alert is raised if a typical text became this many times longer or shorter.
  max_length_ratio: 4.0
  # An alert is raised if the mean rating moved by more than this share of its scale.
  max_rating_shift: 0.3
  # A shift or a lost field is judged only on this many new rows of a feed, and as many old.
  min_rows: 30
  # A source, inbox or database with nothing new for more days than this is reported as dry. That
  # fails no run.
  max_quiet_days: 14.0

# The snapshot is the set of reviews that the models are trained on.
snapshot:
  # Retrain once new and revised reviews come to this share of the last snapshot.
  retrain_growth: 0.1
  # Of a larger store, training sees a sample of this size. The domains take turns in it, so a
  # small domain is kept whole.
  max_reviews: 50000

# The skip-gram word vectors, and the student that `encoder: fast` reads with.
embed:
  # The length of a word's vector.
  dimensions: 128
  # The number of words of context on each side.
  window: 5
  # A word that occurs less often than this gets no vector of its own.
  min_count: 2
  # The number of passes over the text. null means 40 for a little text, down to 5 for much.
  epochs: null
  # How many tokens of the snapshot the pretrained model reads to teach its student.
  lesson_tokens: 800000
  # The folder of that pretrained model. null downloads the one that `encoder: best` uses.
  teacher: null

# Where the methods are trained, and for how long.
training:
  # auto, cpu or cuda. auto takes a GPU when there is one.
  device: "auto"
  # The most optimiser steps that a method may take. The leaderboard marks a method that this
  # limit cut short.
  max_steps: 4000
  # The most optimiser steps for a method that cannot serve anyway. That is so if `champion`
  # names another, or if the data has no references and a better method is listed.
  trial_steps: 200

# Spreads the work over Dask, which needs the extra `dask`. It changes no result.
cluster:
  # The number of Dask workers that a stage starts on this machine. With 0, it uses the cores
  # without Dask.
  workers: 0
  # The address of a running scheduler to use instead, such as tcp://10.0.0.5:8786.
  address: null

# The report, and the test for what changed.
report:
  # week, month, quarter, year, or auto to suit the data. The latest periods are tested for
  # changes.
  period: "auto"
  # A period is compared with this many periods before it, taken together.
  periods_before: 6
  # A column to split the report by, ahead of those that it finds suitable.
  by: null
  # The language of the report's own wording: en, zh, or auto to suit the reviews.
  language: "auto"

# When `crowdvoice serve` runs what. A schedule of null runs only when started by hand.
schedules:
  # The time zone of the three cron schedules, such as Europe/Berlin.
  timezone: "UTC"
  # When to collect new reviews, score them with the champions, and publish.
  refresh: "0 */6 * * *"
  # When to train on the store as it stands, and promote what is better.
  retrain: "0 3 * * 0"
  # When to drop old versions of the data, and old Prefect runs.
  prune: "30 4 * * *"
  # The schedules that prefect.yaml deploys to a work pool, and that `serve` leaves alone, such
  # as [retrain].
  on_workers: []
  # A run that has not ended this many minutes after its time is overdue.
  grace_minutes: 120.0
  # The name of this workspace's deployments. null uses the folder's name. Workspaces on one
  # Prefect server need different names.
  name: null

# What a run does after a passing fault, such as a killed stage or a failed download.
retries:
  # How many more times it tries.
  count: 2
  # The wait before the first retry. It doubles each time.
  seconds: 15.0

# What is kept of past runs.
history:
  # Record each run that publishes as a git commit.
  commit: false
  # Send each run's data to DVC's default remote.
  push: false
  # Send each commit to the branch's upstream.
  push_git: false
  # `prune` keeps the data of this many commits in DVC's cache.
  keep: 10
  # `prune` deletes this workspace's Prefect runs that are more days old than this.
  prefect_days: 30.0

# The spans of each review that judge something or ask for something.
opinions:
  # The methods that are trained and compared.
  methods: ["reader"]
  # The method that serves, whatever the comparison says. null lets promotion choose.
  champion: null
  # The default method.
  reader:
    # With `encoder: fast`, the transformer reads this many characters to teach its student.
    lesson_characters: 1500000

# Whether a review is positive, in a domain that may have no labels.
sentiment:
  # The methods that are trained and compared.
  methods: ["adapted", "tfidf", "paper", "lexicon"]
  # The method that serves, whatever the comparison says. null lets promotion choose.
  champion: null
  # Ensemble consistency, the paper's method.
  paper:
    # ae-scl, or ae-scl-sr, whose decoder is frozen to the pivots' word vectors.
    features: "ae-scl"
    # The number of n-grams that the autoencoder predicts from the others.
    pivots: 100
    # The autoencoder's hidden units.
    hidden: 500
    # The number of optimiser steps for each source's autoencoder.
    steps: 400

# Which of an item's reviews are the most credible.
rank:
  # The methods that are trained and compared.
  methods: ["consensus", "paper", "length"]
  # The method that serves, whatever the comparison says. null lets promotion choose.
  champion: null
  # A GloVe or word2vec file for paper, bigru, cnn, nn, crh and mean. null uses the pipeline's
  # own vectors. DVC does not watch the file's content.
  vectors: null
  # The default method.
  consensus:
    # How much an author's record on other items counts. 0 ignores authors.
    author_weight: 0.25
  # Caps-Truth, the paper's method.
  paper:
    # The number of optimiser steps, each on a sample of one item's answers.
    steps: 200
    # The learning rate of the Adam optimiser.
    learning_rate: 0.01
    # How much the loss rewards spreading credibility over the answers. The paper's is 0.
    entropy_weight: 0.005
    # The capsule layers: both, or else primary, semantic or none, as in the ablations.
    capsules: "both"
    # An answer is noise if it is further than this cosine distance from too many others.
    noise_distance: 0.5
    # The share of the item's other answers that counts as too many.
    noise_share: 0.9

# The points that reviews make, and their themes. Refer to either by its id or its name.
themes:
  # The methods that are trained and compared.
  methods: ["points"]
  # The method that serves, whatever the comparison says. null lets promotion choose.
  champion: null
  # The most themes that are found in a domain, besides your seeds. The smaller ones join a
  # larger one, or the theme "other". It does not limit the points.
  count: 30
  # A mention less likely than this to be praise or a complaint is left out. 0 keeps all.
  min_confidence: 0.4
  # Your names for themes and points, as in {price: value for money}.
  names: {}
  # Themes or points that join another, as in {battery life: [charging]}.
  merge: {}
  # The themes and points that are left out.
  hide: []
  # Complaints or requests to count as points, each in a sentence: [The app logs me out].
  add: []
  # Praise to count as points, each in a sentence: [Children like it].
  add_praise: []
  # Your own themes and the words that raise them, as in {pets: [dog, cat, guide dog]}.
  seeds: {}
  # A language model of your own, which proposes names and merges. Quotes are sent to it.
  language_model:
    # An OpenAI-compatible address, such as http://127.0.0.1:8080/v1. With null, none is used.
    address: null
    # The model's name on that server. A key goes in CROWDVOICE_LANGUAGE_MODEL_KEY.
    model: "default"

# What an item's reviews say, in a few of their own sentences.
digest:
  # The methods that are trained and compared.
  methods: ["balanced", "lexrank", "paper", "lead"]
  # The method that serves, whatever the comparison says. null lets promotion choose.
  champion: null
  # The most words in a digest. Chinese words are counted as jieba cuts them.
  words: 70
  # If set, it replaces `words`. Sentences are picked until they reach this share of the bytes of
  # the item's reviews.
  ratio: null
  # TP-CCI, the paper's method.
  paper:
    # The weight of a sentence's likeness to the digest so far, against its likeness to the
    # reviews. The paper's is 1.
    redundancy_weight: 0.25
    # What each picked sentence costs, as a share of the mean sentence's relevance. The paper's is
    # 0.
    pick_price: 0.5
    # both, or else first (Q-learning) or second (policy gradient) alone, as in the ablations.
    phases: "both"
    # The number of rounds of each phase.
    rounds: 100
    # The learning rate of gradient descent, in both phases.
    learning_rate: 0.06
    # What a reward is worth if it comes one sentence later.
    discount: 0.95
    # The weight of the first phase's reward in the second. The paper's is 0.
    content_weight: 1.0
    # The weight of the second phase's cross-entropy towards the most intense sentence left.
    imitation_weight: 0.1

# A short title for each review, and its polarity.
headline:
  # The methods that are trained and compared. With a GPU, add t5.
  methods: ["phrase", "paper", "lead"]
  # The method that serves, whatever the comparison says. null lets promotion choose.
  champion: null
  # The default method, which picks a phrase of the review.
  phrase:
    # The sentiment method that gives the review its sentiment: adapted, tfidf or lexicon.
    sentiment: "adapted"
  # Seq2seq MMoE, the paper's method.
  paper:
    # The number of recurrent encoders that each task owns.
    experts: 1
    # The units of an encoder in each direction. The decoder has twice as many.
    hidden: 48
    # The most optimiser steps, each on 64 reviews. It stops once validation stops improving.
    steps: 1500
    # The learning rate of the Adam optimiser.
    learning_rate: 0.005
    # The number of headlines that the beam search keeps at each word.
    beams: 4
    # How the summary's attention changes the sentiment's: auxiliary, direct or none.
    modification: "auxiliary"
    # The lambda of the auxiliary modification.
    strength: 0.8
    # The share of training rows whose attention is left unmodified. It is the paper's first cure
    # for one task's errors spreading to the other.
    skip: 0.0
    # The share of the steps in which each task first learns alone. It is the second cure.
    pretrain: 0.0

# Generated drafts of comments for each item, whether or not it has any yet.
suggest:
  # The methods that are trained and compared.
  methods: ["mosaic", "paper", "stock"]
  # The method that serves, whatever the comparison says. null lets promotion choose.
  champion: null
  # The number of drafts for each item, up to 50.
  count: 3
  # The grade to draft for, from 1 to 3. null uses each item's own.
  grade: null
  # GradeGAN, the paper's method.
  paper:
    # The units of the encoder, and of the generator.
    hidden: 128
    # The most steps of likelihood training, each on 64 comments. Validation may end it sooner. The
    # benchmark uses 1000.
    steps: 500
    # The temperature of sampling. Below the paper's 1, drafts are more fluent and less varied.
    temperature: 0.7
    # The most rounds in which the networks train in turn, after as many for the discriminators
    # alone. They stop after one pass over the comments. The benchmark uses 100.
    rounds: 20
    # The number of Monte Carlo completions behind each word's reward.
    rollouts: 4
    # The learning rate of the policy gradient.
    learning_rate: 0.0005
