"""Recognises the pages that a site puts up in place of the one asked for."""

import re
from urllib.parse import urlsplit

from crowdvoice.crawlers.endings import BlockedError, Ending
from crowdvoice.crawlers.parsers.markup import parse_html, text_of

# Forms and widgets, not words: ordinary pages mention signing in many times.
ROBOT_CHECK = "form[action*=validateCaptcha], #challenge-form, #challenge-error-text"
SIGN_IN = "form[name=signIn]"
# These also sit in the corners of ordinary pages, so they count only on a page with little else.
ROBOT_CHECK_WIDGET = "script[src*='awswaf.com'], .cf-turnstile, .g-recaptcha, .h-captcha"
SIGN_IN_WIDGET = "input[type=password]"
BARE_PAGE_CHARACTERS = 2000
SIGN_IN_PATH = re.compile(r"/(ax/claim|sign[-_]?in|log[-_]?in)(/|\.\w+$|$)", re.IGNORECASE)
SAVE_INSTEAD = "`crowdvoice import` reads pages saved from your browser"


def raise_if_blocked(html: str) -> None:
    """Name the robot check or sign-in form on a page that is not the expected one, if any."""
    document = parse_html(html)
    is_bare = len(text_of([document])) < BARE_PAGE_CHARACTERS
    if document.css(ROBOT_CHECK) or (is_bare and document.css(ROBOT_CHECK_WIDGET)):
        raise robot_check_error()
    if document.css(SIGN_IN) or (is_bare and document.css(SIGN_IN_WIDGET)):
        raise sign_in_error()


def is_sign_in_url(url: str) -> bool:
    return SIGN_IN_PATH.search(urlsplit(url).path) is not None


def sign_in_error() -> BlockedError:
    return BlockedError(Ending.SIGN_IN, f"only signed-in visitors see this; {SAVE_INSTEAD}")


def robot_check_error() -> BlockedError:
    return BlockedError(Ending.ROBOT_CHECK, f"the site lets only people through; {SAVE_INSTEAD}")
