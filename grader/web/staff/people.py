"""The people of the class: rosters, keys, and two who are one."""

from django.core.exceptions import BadRequest
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404

from grader.classroom import invitations
from grader.classroom.keys import end_key
from grader.classroom.models import Person
from grader.classroom.people import merge_people, unmerge
from grader.errors import Refusal, UsageError
from grader.lms.assigning import people_with_ids
from grader.lms.intake import take_in_roster
from grader.reports.invitations import invitations_file
from grader.texts import Text, say
from grader.web.access import for_staff
from grader.web.pages import attachment, notify, page, redirect
from grader.web.request import Request
from grader.web.staff.lookups import page_of, person_with_key, students_with_ids, whole_number
from grader.web.staff.uploads import SHEET_BYTES, uploaded_sheet


@for_staff("GET", "POST", max_bytes=SHEET_BYTES)
def people(request: Request) -> HttpResponse:
    if request.method == "POST":
        try:
            notify(request, _change(request))
        except UsageError as error:
            notify(request, say("staff.not_changed", reason=error.text), "urgent")
        return redirect("people")
    text = request.GET.get("q", "").strip()
    wanted = Q(student__icontains=text) | Q(name__icontains=text) | Q(section__icontains=text)
    rows = Person.objects.filter(wanted).select_related("merged_into").order_by("-is_staff", "student")
    return page(
        request,
        "staff/people.html",
        rows=page_of(request, rows),
        without_key=invitations.without_key().count(),
    )


@for_staff("POST")
def new_key(request: Request, person: int) -> HttpResponse:
    try:
        (invitation,) = invitations.invite([person_with_key(person)], _address(request))
    except UsageError as error:
        raise Refusal(409, say("staff.not_changed", reason=error.text)) from None
    return page(request, "staff/key.html", invitation=invitation)


@for_staff("POST")
def missing_keys(request: Request) -> HttpResponse:
    """For every student who has none."""
    if (ending := request.POST.get("format")) not in (".csv", ".html"):
        raise BadRequest
    if not (made := invitations.invite(invitations.without_key(), _address(request))):
        notify(request, say("staff.all_have_keys"))
        return redirect("people")
    return attachment(invitations_file(made, ending), f"keys{ending}")


def _change(request: Request) -> Text:
    form = request.POST
    match form.get("action"):
        case "roster":
            with uploaded_sheet(request, "roster") as path:
                return say(
                    "staff.roster_taken", count=len(take_in_roster(path, form.get("section", "").strip()))
                )
        case "add_staff" | "add_student" as action if id := form.get("id", "").strip():
            if action == "add_staff":
                person = invitations.staff_member(id)
            else:
                (person,) = people_with_ids([id], "", enter=True)
            person.name = form.get("name", "").strip()[:100] or person.name
            person.save(update_fields=["name"])
            return say("staff.entered", person=str(person))
        case "merge":
            duplicate, person = students_with_ids([form.get("duplicate", ""), form.get("person", "")], "")
            merge_people(duplicate, person)
            return say("staff.merged", duplicate=str(duplicate), person=str(person))
        case "unmerge":
            duplicate = get_object_or_404(Person, pk=whole_number(form.get("person")))
            unmerge(duplicate)
            return say("staff.unmerged", person=str(duplicate))
        case "end_key":
            end_key(person := person_with_key(whole_number(form.get("person"))))
            return say("staff.key_ended", person=str(person))
    raise BadRequest


def _address(request: Request) -> str:
    """Staff at the server's own keyboard reach it by an address that is of no use to students."""
    own = request.build_absolute_uri("/")
    is_local = not request.is_secure() and request.get_host().startswith(("127.", "localhost", "[::1]"))
    return (is_local and request.site.for_students and invitations.site_address()) or own
