"""What the agent proposed, under its answer, with the buttons that decide it."""

from __future__ import annotations

from dataclasses import dataclass
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from agent.models import Proposal, Run
from agent.monitoring import proposals


@dataclass(frozen=True)
class Card:
    """With no `plan` it cannot be done, and `problem` says why."""

    proposal: Proposal
    plan: proposals.Plan | None
    problem: str = ""
    zone: str = ""


def cards_of(run: Run) -> list[Card]:
    return [_card(proposal) for proposal in run.proposals.select_related("run__session")]


@require_POST
def decide(request: HttpRequest, proposal_id: UUID) -> HttpResponse:
    own = Proposal.objects.filter(run__session__owner_id=request.user.pk).select_related("run__session")
    proposal, zone, problem = get_object_or_404(own, id=proposal_id), request.POST.get("zone", "").strip(), ""
    try:
        if request.POST.get("decision") == "confirm":
            proposals.confirm(proposal, zone)
        elif request.POST.get("decision") == "dismiss":
            proposals.dismiss(proposal)
    except proposals.REFUSALS as refusal:
        problem = str(refusal)
    if "HX-Request" not in request.headers and not problem:
        return redirect(proposal.run.session)
    card = _card(get_object_or_404(own, id=proposal_id), problem, zone)
    return render(request, "agent/run/proposal.html", {"card": card})


def _card(proposal: Proposal, problem: str = "", zone: str = "") -> Card:
    try:
        return Card(proposal, proposals.plan_of(proposal), problem, zone)
    except proposals.REFUSALS as refusal:
        return Card(proposal, None, str(refusal))
