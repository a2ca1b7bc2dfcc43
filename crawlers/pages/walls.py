"""Recognises the pages that a site puts up in place of the one asked for."""

import re
from urllib.parse import urlsplit

from crowdvoice.crawlers.endings import Ending, TurnedAwayError
from crowdvoice.crawlers.pages.markup import parse_html

# Forms and widgets, not words: ordinary pages mention signing in many times.
ROBOT_CHECK = (
    "form[action*=validateCaptcha], #captchacharacters, #challenge-form, #challenge-error-text, "
    "script[src*='awswaf.com'], .cf-turnstile, .g-recaptcha, .h-captcha"
)
SIGN_IN = "form[name=signIn], input[type=password]"
SIGN_IN_PATH = re.compile(r"/(ax/claim|sign[-_]?in|log[-_]?in)(/|\.\w+$|$)", re.IGNORECASE)


def refuse_wall(html: str) -> None:
    """Name the robot check or sign-in form on a page that is not the expected one, if any."""
    document = parse_html(html)
    if document.css(ROBOT_CHECK):
        raise robot_check_error()
    if document.css(SIGN_IN):
        raise sign_in_error()


def is_sign_in_url(url: str) -> bool:
    return SIGN_IN_PATH.search(urlsplit(url).path) is not None


def sign_in_error() -> TurnedAwayError:
    return TurnedAwayError(Ending.SIGN_IN, "the site shows this only to signed-in visitors")


def robot_check_error() -> TurnedAwayError:
    return TurnedAwayError(Ending.ROBOT_CHECK, "the site asks for proof of a human visitor")
