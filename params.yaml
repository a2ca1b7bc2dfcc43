# Seeds the word vectors and every method.
seed: 0

# best, fast, or auto by size; word2vec, with no download; or a model's folder.
encoder: "auto"

# What `crowdvoice run` crawls: a list of {spider: skytrax, urls: [...]}.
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

# Folders whose new files it imports: a list of {folder: inbox, domain: shop, map: {...}}.
inboxes: []

# Queries whose new rows it imports: a list of {url: ..., query: ..., cursor: updated_at}.
databases: []

# Databases or folders that get the tables after each publish: a list of {url: ...}.
exports: []

# Broken data is quarantined. A shift in language, length or rating is only notified.
checks:
  # Share of rows with no text, of those that should have one.
  max_empty_text: 0.5
  # Share of ratings below 0 or above their scale.
  max_off_scale: 0.05
  # Share of the texts that are one and the same.
  max_repeated_text: 0.5
  # Fewer copies of a text than this never fail a batch, however small it is.
  min_repeats: 10
  # Of the rows that would have had a field such as the date, the share that now lack it.
  max_field_loss: 0.9
  # Share of a file's rows, ratings or dates that cannot be read. More is a problem.
  max_rejected: 0.02
  # Share of the texts that moved to another language.
  max_language_shift: 0.5
  # How many times longer or shorter a typical text became.
  max_length_ratio: 4.0
  # How far the mean rating moved, as a share of its scale.
  max_rating_shift: 0.3
  # A shift or a lost field needs this many of a feed's newest rows, and as many before.
  min_rows: 30
  # A source or inbox with nothing new for longer has dried up. That is only a warning.
  max_quiet_days: 14.0

# When the rows that models train on move.
snapshot:
  # Retrain once new and revised reviews come to this share of the last snapshot.
  retrain_growth: 0.1
  # Of a larger store, training sees a sample of this size, as even by domain as can be.
  max_reviews: 50000

# Skip-gram word vectors, and the student that `encoder: fast` reads with.
embed:
  # Length of a word's vector.
  dimensions: 128
  # Words of context on each side.
  window: 5
  # A rarer word gets no vector of its own.
  min_count: 2
  # Passes over the text. null: from 40 for a little text down to 5 for much.
  epochs: null
  # How much of the snapshot the pretrained model reads, to teach its student.
  lesson_tokens: 800000
  # That model's folder. null: download the one that `encoder: best` reads with.
  teacher: null

# What every method trains within.
training:
  # auto, cpu or cuda. auto takes a GPU when there is one.
  device: "auto"
  # Optimiser steps a method may take. The leaderboard marks one that this cut short.
  max_steps: 4000
  # Optimiser steps for a method that cannot serve, because the benchmarks put another first.
  trial_steps: 200

# Spreads prepare, embed and score over Dask, which is the extra `dask`. No result changes.
cluster:
  # Dask workers that a stage starts on this machine. 0: it uses the cores without Dask.
  workers: 0
  # Of a scheduler to use instead, as in tcp://10.0.0.5:8786.
  address: null

# The report, and the test for what changed.
report:
  # week, month, quarter, year, or auto to suit the data. The latest are tested for changes.
  period: "auto"
  # Each is compared with this many periods before it, taken together.
  periods_before: 6
  # A column to split by, before those that the report finds suitable.
  by: null
  # Of the report's own wording: en, zh, or auto to suit the reviews.
  language: "auto"

# What `crowdvoice serve` runs, and when. A schedule of null turns one off.
schedules:
  # Of the cron schedules below, such as Europe/Berlin.
  timezone: "UTC"
  # Collect, score with the champions and publish.
  refresh: "0 */6 * * *"
  # Train on the store as it stands, and promote what is better.
  retrain: "0 3 * * 0"
  # Drop old versions and old Prefect runs.
  prune: "30 4 * * *"
  # Those that prefect.yaml deploys to a work pool, and `serve` leaves alone: [retrain].
  on_workers: []
  # A run that has not ended this long after its time is overdue.
  grace_minutes: 120.0
  # Of this workspace's deployments on the Prefect server. null: the folder's name.
  name: null

# After a transient fault, such as a killed stage or a failed download.
retries:
  # Further tries within a run.
  count: 2
  # The wait before the first. It doubles each time.
  seconds: 15.0

# What is kept of past runs.
history:
  # Record each run as a git commit.
  commit: false
  # Send each run's data to DVC's default remote.
  push: false
  # Send each commit to the branch's upstream.
  push_git: false
  # Commits whose data `prune` leaves in DVC's cache.
  keep: 10
  # `prune` deletes this workspace's Prefect runs that are older.
  prefect_days: 30.0

# The spans of each review that judge something or ask for something.
opinions:
  # The methods that are trained and compared.
  methods: ["reader"]
  # Serve this method whatever the comparison says. null: let promotion choose.
  champion: null
  # Our method.
  reader:
    # With the encoder `fast`, the transformer reads this much text to teach its student.
    lesson_characters: 1500000

# Whether a review is positive, in a domain that may have no labels.
sentiment:
  # The methods that are trained and compared.
  methods: ["adapted", "tfidf", "paper", "lexicon"]
  # Serve this method whatever the comparison says. null: let promotion choose.
  champion: null
  # Ensemble consistency, the paper's method.
  paper:
    # ae-scl, or ae-scl-sr, whose decoder is frozen to the pivots' word vectors.
    features: "ae-scl"
    # N-grams that the autoencoder predicts from the others.
    pivots: 100
    # The autoencoder's hidden units.
    hidden: 500
    # Optimiser steps for each source's autoencoder.
    steps: 400

# Which of an item's reviews are the most credible.
rank:
  # The methods that are trained and compared.
  methods: ["consensus", "paper", "length"]
  # Serve this method whatever the comparison says. null: let promotion choose.
  champion: null
  # A GloVe or word2vec file for the networks, crh and mean. null: the pipeline's own vectors.
  vectors: null
  # Our best method.
  consensus:
    # How much an author's record on other items counts. 0 ignores authors.
    author_weight: 0.25
  # Caps-Truth, the paper's method.
  paper:
    # Optimiser steps, each on a sample of one item's answers.
    steps: 200
    # Of Adam.
    learning_rate: 0.01
    # What spreading credibility over the answers is worth in the loss. The paper's is 0.
    entropy_weight: 0.005
    # both, or for the paper's ablations primary, semantic or none.
    capsules: "both"
    # An answer is noise if it is further than this cosine distance from too many others.
    noise_distance: 0.5
    # The share of the item's other answers that is too many.
    noise_share: 0.9

# The points that reviews make, and their themes. Refer to either by its id or its name.
themes:
  # The methods that are trained and compared.
  methods: ["points"]
  # Serve this method whatever the comparison says. null: let promotion choose.
  champion: null
  # The most themes that are found in a domain. Your seeds come on top.
  count: 30
  # A mention less likely than this to be praise or a complaint is left out. 0 keeps all.
  min_confidence: 0.4
  # Your names for themes and points, as in {price: value for money}.
  names: {}
  # Themes or points that join another, as in {battery life: [charging]}.
  merge: {}
  # Themes and points that are left out.
  hide: []
  # Complaints or requests to count as points, each in a sentence: [The app logs me out].
  add: []
  # The same for praise.
  add_praise: []
  # Your own themes and the words that raise them, as in {pets: [dog, cat, guide dog]}.
  seeds: {}
  # A language model of your own, which proposes names and merges. Quotes are sent to it.
  language_model:
    # An OpenAI-compatible address, such as http://127.0.0.1:8080/v1. null: none is used.
    address: null
    # The model's name on that server. A key goes in CROWDVOICE_LANGUAGE_MODEL_KEY.
    model: "default"

# What an item's reviews say, in a few of their own sentences.
digest:
  # The methods that are trained and compared.
  methods: ["balanced", "lexrank", "paper", "lead"]
  # Serve this method whatever the comparison says. null: let promotion choose.
  champion: null
  # The most words in a digest.
  words: 70
  # If set, it replaces `words`: pick sentences until they reach this share of the bytes.
  ratio: null
  # TP-CCI, the paper's method.
  paper:
    # What resembling the digest costs, against resembling the source. The paper's is 1.
    redundancy_weight: 0.25
    # What a pick costs, as a share of the mean sentence's relevance. The paper's is 0.
    pick_price: 0.75
    # both, or for the paper's ablations first (Q-learning) or second (policy gradient) alone.
    phases: "both"
    # Rounds of each phase.
    rounds: 100
    # Of gradient descent, in both phases.
    learning_rate: 0.06
    # What a reward one sentence later is worth.
    discount: 0.95
    # The weight of the first phase's reward in the second. The paper's is 0.
    content_weight: 1.0
    # The weight of the second phase's cross-entropy towards the most intense sentence left.
    imitation_weight: 0.1

# A short title for each review, and its polarity.
headline:
  # The methods that are trained and compared. With a GPU, add t5.
  methods: ["phrase", "paper", "lead"]
  # Serve this method whatever the comparison says. null: let promotion choose.
  champion: null
  # Our best method.
  phrase:
    # The sentiment method that gives the review its sentiment: adapted, tfidf or lexicon.
    sentiment: "adapted"
  # Seq2seq MMoE, the paper's method.
  paper:
    # Recurrent encoders that each task owns.
    experts: 1
    # An encoder's units in each direction. The decoder has twice as many.
    hidden: 48
    # The most optimiser steps, each on 64 reviews. It stops once validation stops improving.
    steps: 1500
    # Of Adam.
    learning_rate: 0.005
    # Headlines that the search keeps at each word.
    beams: 4
    # How the summary's attention changes the sentiment's: auxiliary, direct or none.
    modification: "auxiliary"
    # The auxiliary modification's lambda.
    strength: 0.8
    # The paper's first cure: the share of training rows whose weights are left unmodified.
    skip: 0.0
    # Its second cure: the share of the steps in which each task first learns alone.
    pretrain: 0.0

# Generated drafts of comments for each item, whether or not it has any yet.
suggest:
  # The methods that are trained and compared.
  methods: ["mosaic", "paper", "stock"]
  # Serve this method whatever the comparison says. null: let promotion choose.
  champion: null
  # Drafts for each item.
  count: 3
  # Draft for this grade, 1 to 3. null: each item's own.
  grade: null
  # GradeGAN, the paper's method.
  paper:
    # Units of the encoder and of the generator.
    hidden: 128
    # The most steps of likelihood training, each on 64 comments. Validation may end it sooner.
    steps: 500
    # Below 1, drafts are more fluent and less varied.
    temperature: 0.7
    # The most rounds in which the networks train in turn, after as many for the discriminators.
    rounds: 20
    # Monte Carlo completions behind each word's reward.
    rollouts: 4
    # Of Adam, for the policy gradient.
    learning_rate: 0.0005
