"""The student's routes, all under assignments/."""

from django.urls import include, path

from grader.web.student import actions, transfers, views

_of_assignment = [
    path("", views.overview, name="student_assignment"),
    path("levels/<id>/", views.level, name="student_level"),
    path("levels/<id>/run", actions.run, name="student_run"),
    path("levels/<id>/evaluate", actions.evaluate, name="student_evaluate"),
    path("levels/<id>/verdicts/<int:attempt>", actions.verdict, name="student_verdict"),
    path("levels/<id>/totals/<int:attempt>", actions.total, name="student_total"),
    path("questions/<id>/", views.question, name="student_question"),
    path("questions/<id>/hand-in", actions.hand_in, name="student_hand_in"),
    path("progress/<id>", actions.progress, name="student_progress"),
    path("drafts/<cell>", actions.save_draft, name="student_draft"),
    path("demos/<cell>", actions.demo, name="student_demo"),
    path("pictures/<path:name>", views.picture, name="student_picture"),
    path("attempts/", views.attempts, name="student_attempts"),
    path("attempts/<int:id>/", views.attempt, name="student_attempt"),
    path("restore", transfers.restore, name="student_restore"),
    path("upload", transfers.upload, name="student_upload"),
    path("notebook", transfers.download_notebook, name="student_notebook"),
    path("handout", transfers.download_handout, name="student_handout"),
]

urlpatterns = [
    path("", views.home, name="student_home"),
    path("<assignment>/", include(_of_assignment)),
]
