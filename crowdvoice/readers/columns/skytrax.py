"""When Skytrax changed what its reviews mean, by domain. Its pages and its 2015 dump agree."""

from datetime import UTC, datetime

# The site prints "/10" beside ratings that were given out of 5, and "no" where it never asked.
OUT_OF_TEN_SINCE = {
    "airline": datetime(2009, 5, 9, tzinfo=UTC),
    "airport": datetime(2011, 10, 17, tzinfo=UTC),
    "lounge": datetime(2015, 6, 9, tzinfo=UTC),
}
RECOMMENDED_SINCE = {
    "airline": datetime(2009, 7, 4, tzinfo=UTC),
    "airport": datetime(2011, 10, 31, tzinfo=UTC),
    "lounge": datetime(2011, 10, 21, tzinfo=UTC),
}
