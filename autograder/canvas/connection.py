"""What `canvasapi` leaves to its caller: timeouts, throttling, and where the token may go."""

import contextlib
import os
import re
import time
from collections.abc import Iterator
from http import HTTPStatus
from typing import Any
from urllib.parse import urlsplit

import requests
from canvasapi import exceptions
from canvasapi.requester import Requester
from requests.adapters import HTTPAdapter

from ..problem import Problem
from .address import is_private

TOKEN_VARIABLE = "CANVAS_TOKEN"
NEW_TOKEN = (
    f"Make one in Canvas under Account, Settings, New Access Token, and put it in {TOKEN_VARIABLE}."
)
TIMEOUT_SECONDS = 30.0
PAUSES_WHEN_THROTTLED = (1.0, 2.0, 4.0, 8.0, 16.0, 32.0)
PAUSES_AFTER_A_FAILURE = (1.0, 4.0)
REFUSALS = (
    exceptions.BadRequest,
    exceptions.Unauthorized,
    exceptions.Forbidden,
    exceptions.ResourceDoesNotExist,
    exceptions.UnprocessableEntity,
)
QUOTED_LENGTH = 200


class Refused(Problem):
    """Canvas will not do this one thing. Others may still work."""


def connect(site: str) -> Requester:
    """Only the transport has the token, so nothing that `canvasapi` logs can hold it."""
    requester = Requester(site, "")
    transport = Transport(site, _token())
    for scheme in ("http://", "https://"):
        requester._session.mount(scheme, transport)
    return requester


def fetch(requester: Requester, url: str) -> bytes | None:
    """None if it is refused. `Requester.request` would format each file for its log, slowly."""
    response = requester._session.get(url)
    if response.status_code == HTTPStatus.UNAUTHORIZED and "WWW-Authenticate" in response.headers:
        raise exceptions.InvalidAccessToken("")
    if response.status_code >= HTTPStatus.INTERNAL_SERVER_ERROR:
        raise exceptions.CanvasException("")
    return response.content if response.ok else None


def _token() -> str:
    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    if not token:
        raise Problem(f"Canvas needs an access token. {NEW_TOKEN}")
    if not re.fullmatch(r"[!-~]+", token):
        raise Problem(f"{TOKEN_VARIABLE} holds a space or a character that no token has.")
    return token


class Transport(HTTPAdapter):
    """Every request passes through here, and so does each redirect that it follows."""

    def __init__(self, site: str, token: str) -> None:
        super().__init__()
        self.site, self._token = site, token

    def send(self, request: Any, *_: Any, **options: Any) -> requests.Response:
        if not is_private(request.url):
            raise Problem(f"Canvas pointed to {urlsplit(request.url).hostname} without https.")
        request.headers.pop("Authorization", None)
        if request.url.startswith(f"{self.site}/"):
            request.headers["Authorization"] = f"Bearer {self._token}"
        response = self._persist(request, options | {"timeout": TIMEOUT_SECONDS})
        if request.url.startswith(f"{self.site}/api/"):
            self._refuse_another_site(response)
        return response

    def _refuse_another_site(self, response: requests.Response) -> None:
        """Such as the real name of a site that was given by an alias."""
        onward = response.links.get("next", {}).get("url", "")
        if response.is_redirect:
            onward = response.headers["Location"]
        if "://" in onward and not onward.startswith(f"{self.site}/"):
            raise Problem(
                f"{self.site} points to {urlsplit(onward).netloc}, which is not given the token. "
                "If that is your Canvas, give the course's address there with --canvas."
            )

    def _persist(self, request: Any, options: dict[str, Any]) -> requests.Response:
        """A change that failed may have been made all the same, so only reading is tried again."""
        pauses = PAUSES_AFTER_A_FAILURE if request.method == "GET" else ()
        for pause in pauses:
            with contextlib.suppress(requests.RequestException):
                response = self._when_allowed(request, options)
                if response.status_code < HTTPStatus.INTERNAL_SERVER_ERROR:
                    return response
            time.sleep(pause)
        return self._when_allowed(request, options)

    def _when_allowed(self, request: Any, options: dict[str, Any]) -> requests.Response:
        """Canvas does nothing with a request that it throttles, so any can be repeated."""
        for pause in (0, *PAUSES_WHEN_THROTTLED):
            time.sleep(pause)
            response = super().send(request, **options)
            body = response.content  # read here, so that a reply that breaks off is a failure
            if not _is_throttled(response.status_code, body):
                return response
        raise Problem("Canvas keeps saying that it has had too many requests. Try again later.")


def _is_throttled(status: int, body: bytes) -> bool:
    if status == HTTPStatus.FORBIDDEN:
        return b"Rate Limit Exceeded" in body
    return status == HTTPStatus.TOO_MANY_REQUESTS


@contextlib.contextmanager
def trying_to(task: str) -> Iterator[None]:
    """Put any failure in words. Libraries' own messages hold signed addresses, and are left out."""
    try:
        yield
    except exceptions.InvalidAccessToken:
        raise Problem(f"Canvas rejects the token. It may have expired. {NEW_TOKEN}") from None
    except REFUSALS as refusal:
        said = " ".join(str(refusal).replace(_token(), "...").split())[:QUOTED_LENGTH]
        raise Refused(f"Canvas refused to {task}: {said}") from None
    except (exceptions.CanvasException, requests.RequestException, ValueError) as error:
        raise Problem(
            f"Could not {task}: {_cause(error)}. "
            "What was finished is kept; run the command again to go on."
        ) from None


def _cause(error: Exception) -> str:
    if isinstance(error, requests.exceptions.SSLError):
        return "the server's certificate could not be verified"
    if isinstance(error, requests.Timeout):
        return f"Canvas did not answer within {TIMEOUT_SECONDS:g} seconds"
    if isinstance(error, ValueError):
        return "the reply is not one that Canvas gives, so check the address"
    if isinstance(error, requests.RequestException):
        return "the connection failed"
    return "Canvas had an error of its own"
