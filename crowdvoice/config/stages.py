"""The sections of params.yaml that belong to no capability."""

from typing import Literal

from pydantic import Field

from crowdvoice.config.section import Section


class CheckSettings(Section):
    """Limits on new data. Broken data is quarantined, and a shift only raises an alert."""

    max_empty_text: float = Field(0.5, ge=0, le=1)
    """A batch is quarantined if more than this share of the rows that should have a text lack
    one."""
    max_off_scale: float = Field(0.05, ge=0, le=1)
    """A batch is quarantined if more than this share of its ratings are off their scale."""
    max_repeated_text: float = Field(0.5, ge=0, le=1)
    """A batch is quarantined if more than this share of its texts are one and the same."""
    min_repeats: int = Field(10, ge=2)
    """Fewer copies of a text than this never fail a batch, however small it is."""
    max_field_loss: float = Field(0.9, ge=0, le=1)
    """A batch is quarantined if more than this share of the rows that would have had a field, such
    as the date, lack it."""
    max_rejected: float = Field(0.02, ge=0, le=1)
    """It is a problem if more than this share of a file's rows, ratings or dates cannot be read."""
    max_language_shift: float = Field(0.5, ge=0, le=1)
    """An alert is raised if more than this share of the texts moved to another language."""
    max_length_ratio: float = Field(4.0, ge=1)
    """An alert is raised if a typical text became this many times longer or shorter."""
    max_rating_shift: float = Field(0.3, ge=0, le=1)
    """An alert is raised if the mean rating moved by more than this share of its scale."""
    min_rows: int = Field(30, ge=1)
    """A shift or a lost field is judged only on this many new rows of a feed, and as many old."""
    max_quiet_days: float = Field(14.0, gt=0)
    """A source, inbox or database with nothing new for more days than this is reported as dry. That
    fails no run."""


class SnapshotSettings(Section):
    """The snapshot is the set of reviews that the models are trained on."""

    retrain_growth: float = Field(0.1, ge=0)
    """Retrain once new and revised reviews come to this share of the last snapshot."""
    max_reviews: int = Field(50_000, ge=1)
    """Of a larger store, training sees a sample of this size. The domains take turns in it, so a
    small domain is kept whole."""


class EmbedSettings(Section):
    """The skip-gram word vectors, and the student that `encoder: fast` reads with."""

    dimensions: int = Field(128, ge=2, le=1024)
    """The length of a word's vector."""
    window: int = Field(5, ge=1)
    """The number of words of context on each side."""
    min_count: int = Field(2, ge=1)
    """A word that occurs less often than this gets no vector of its own."""
    epochs: int | None = Field(None, ge=1)
    """The number of passes over the text. null means 40 for a little text, down to 5 for much."""
    lesson_tokens: int = Field(800_000, ge=1000)
    """How many tokens of the snapshot the pretrained model reads to teach its student."""
    teacher: str | None = Field(None, min_length=1)
    """The folder of that pretrained model. null downloads the one that `encoder: best` uses."""


class TrainingSettings(Section):
    """Where the methods are trained, and for how long."""

    device: Literal["auto", "cpu", "cuda"] = "auto"
    """auto, cpu or cuda. auto takes a GPU when there is one."""
    max_steps: int = Field(4000, ge=1)
    """The most optimiser steps that a method may take. The leaderboard marks a method that this
    limit cut short."""
    trial_steps: int = Field(200, ge=1)
    """The most optimiser steps for a method that cannot serve anyway. That is so if `champion`
    names another, or if the data has no references and a better method is listed."""


class ClusterSettings(Section):
    """Spreads the work over Dask, which needs the extra `dask`. It changes no result."""

    workers: int = Field(0, ge=0, le=1024)
    """The number of Dask workers that a stage starts on this machine. With 0, it uses the cores
    without Dask."""
    address: str | None = Field(None, pattern=r"^(tcp|tls)://.+:\d+$")
    """The address of a running scheduler to use instead, such as tcp://10.0.0.5:8786."""


class ReportSettings(Section):
    """The report, and the test for what changed."""

    period: Literal["auto", "week", "month", "quarter", "year"] = "auto"
    """week, month, quarter, year, or auto to suit the data. The latest periods are tested for
    changes."""
    periods_before: int = Field(6, ge=1, le=120)
    """A period is compared with this many periods before it, taken together."""
    by: str | None = Field(None, min_length=1)
    """A column to split the report by, ahead of those that it finds suitable."""
    language: Literal["auto", "en", "zh"] = "auto"
    """The language of the report's own wording: en, zh, or auto to suit the reviews."""
