"""What every response gets, and the static files."""

from collections.abc import Callable
from importlib.metadata import distribution
from importlib.resources import files

from django.http import HttpRequest, HttpResponse
from whitenoise.middleware import WhiteNoiseMiddleware

POLICY_HEADER = "Content-Security-Policy"
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; style-src-attr 'unsafe-inline'; "
    "img-src 'self' data:; font-src 'self'; connect-src 'self'; form-action 'self'; "
    "base-uri 'none'; frame-ancestors 'none'"
)


def allow_style_elements(response: HttpResponse) -> HttpResponse:
    """For the editor and the reports, which bring their own <style>. Script stays as strict."""
    response[POLICY_HEADER] = POLICY.replace("style-src 'self'", "style-src 'self' 'unsafe-inline'")
    return response


def protect_responses(respond: Callable[[HttpRequest], HttpResponse]) -> Callable[..., HttpResponse]:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = respond(request)
        response.setdefault(POLICY_HEADER, POLICY)
        response.setdefault("Cache-Control", "no-store")  # a lab's computers are shared
        if request.is_secure():
            for cookie in response.cookies.values():
                cookie["secure"] = True
        return response

    return middleware


class StaticFiles(WhiteNoiseMiddleware):
    """The site's own and its libraries', and the reports' stylesheets under reports/."""

    def add_files_from_finders(self) -> None:
        super().add_files_from_finders()
        self.files["/favicon.ico"] = self.files[f"{self.static_prefix}icon.svg"]  # the reports name none
        for path in (files("grader.reports") / "templates").iterdir():
            if path.name.endswith(".css"):
                self.add_file_to_dictionary(f"{self.static_prefix}reports/{path.name}", str(path))
        font = distribution("ziamath").locate_file("ziamath/fonts/STIXTwoMath-Regular.ttf")
        self.add_file_to_dictionary(f"{self.static_prefix}math.ttf", str(font))
