"""Every route. Each view says who may call it: see access.py."""

from django.urls import include, path

from grader.web import api, errors, sign_in

urlpatterns = [
    path("", sign_in.home, name="home"),
    path("sign-in", sign_in.sign_in, name="sign_in"),
    path("sign-in/whose", sign_in.whose, name="whose"),
    path("sign-out", sign_in.sign_out, name="sign_out"),
    path("language", sign_in.choose_language, name="language"),
    path("assignments/", include("grader.web.student.urls")),
    path("api/assignments/<assignment>/attempts", api.attempts, name="api_attempts"),
    path("api/assignments/<assignment>/attempts/<int:id>", api.attempt, name="api_attempt"),
    path("staff/", include("grader.web.staff.urls")),
]

handler400 = errors.bad_request
handler404 = errors.not_found
handler500 = errors.server_error
