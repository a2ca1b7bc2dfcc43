"""The sections of params.yaml that belong to no capability."""

from typing import Literal

from pydantic import Field

from crowdvoice.config.section import Section


class CheckSettings(Section):
    """Broken data is quarantined. A shift in language, length or rating is only notified."""

    max_empty_text: float = Field(0.5, ge=0, le=1)
    """Share of rows with no text, of those that should have one."""
    max_off_scale: float = Field(0.05, ge=0, le=1)
    """Share of ratings below 0 or above their scale."""
    max_repeated_text: float = Field(0.5, ge=0, le=1)
    """Share of the texts that are one and the same."""
    min_repeats: int = Field(10, ge=2)
    """Fewer copies of a text than this never fail a batch, however small it is."""
    max_field_loss: float = Field(0.9, ge=0, le=1)
    """Of the rows that would have had a field such as the date, the share that now lack it."""
    max_rejected: float = Field(0.02, ge=0, le=1)
    """Share of a file's rows, ratings or dates that cannot be read. More is a problem."""
    max_language_shift: float = Field(0.5, ge=0, le=1)
    """Share of the texts that moved to another language."""
    max_length_ratio: float = Field(4.0, ge=1)
    """How many times longer or shorter a typical text became."""
    max_rating_shift: float = Field(0.3, ge=0, le=1)
    """How far the mean rating moved, as a share of its scale."""
    min_rows: int = Field(30, ge=1)
    """A shift or a lost field needs this many of a feed's newest rows, and as many before."""
    max_quiet_days: float = Field(14.0, gt=0)
    """A source or inbox with nothing new for longer has dried up. That is only a warning."""


class SnapshotSettings(Section):
    """When the rows that models train on move."""

    retrain_growth: float = Field(0.1, ge=0)
    """Retrain once new and revised reviews come to this share of the last snapshot."""
    max_reviews: int = Field(50_000, ge=1)
    """Of a larger store, training sees a sample of this size, as even by domain as can be."""


class EmbedSettings(Section):
    """Skip-gram word vectors, and the student that `encoder: fast` reads with."""

    dimensions: int = Field(128, ge=2, le=1024)
    """Length of a word's vector."""
    window: int = Field(5, ge=1)
    """Words of context on each side."""
    min_count: int = Field(2, ge=1)
    """A rarer word gets no vector of its own."""
    epochs: int | None = Field(None, ge=1)
    """Passes over the text. null: from 40 for a little text down to 5 for much."""
    lesson_tokens: int = Field(800_000, ge=1000)
    """How much of the snapshot the pretrained model reads, to teach its student."""
    teacher: str | None = Field(None, min_length=1)
    """That model's folder. null: download the one that `encoder: best` reads with."""


class TrainingSettings(Section):
    """What every method trains within."""

    device: Literal["auto", "cpu", "cuda"] = "auto"
    """auto, cpu or cuda. auto takes a GPU when there is one."""
    max_steps: int = Field(4000, ge=1)
    """Optimiser steps a method may take. The leaderboard marks one that this cut short."""
    trial_steps: int = Field(200, ge=1)
    """Optimiser steps for a method that cannot serve, because the benchmarks put another first."""


class ClusterSettings(Section):
    """Spreads prepare, embed and score over Dask, which is the extra `dask`. No result changes."""

    workers: int = Field(0, ge=0, le=1024)
    """Dask workers that a stage starts on this machine. 0: it uses the cores without Dask."""
    address: str | None = Field(None, pattern=r"^(tcp|tls)://.+:\d+$")
    """Of a scheduler to use instead, as in tcp://10.0.0.5:8786."""


class ReportSettings(Section):
    """The report, and the test for what changed."""

    period: Literal["auto", "week", "month", "quarter", "year"] = "auto"
    """week, month, quarter, year, or auto to suit the data. The latest are tested for changes."""
    periods_before: int = Field(6, ge=1, le=120)
    """Each is compared with this many periods before it, taken together."""
    by: str | None = Field(None, min_length=1)
    """A column to split by, before those that the report finds suitable."""
    language: Literal["auto", "en", "zh"] = "auto"
    """Of the report's own wording: en, zh, or auto to suit the reviews."""
