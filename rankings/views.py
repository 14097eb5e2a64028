from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from accounts.http import UserRequest
from rankings import exports, pictures
from rankings.bargains import bargains
from rankings.models import Leaderboard
from rankings.refits import board_to_show
from rankings.routes import LATEST_REQUESTS, rival_routes
from rankings.standings import ENOUGH_CONTESTS, Standings


@require_safe
def leaderboard(request: HttpRequest) -> HttpResponse:
    board = board_to_show(None)
    if _nothing_new(request, board):
        return HttpResponse(status=204)
    return render(request, "rankings/public.html", _table(board, board.standings()))


@require_safe
@login_required
def mine(request: UserRequest) -> HttpResponse:
    board, which = board_to_show(request.user), _which_picks(request)
    if _nothing_new(request, board):
        return HttpResponse(status=204)
    standings = board.standings(which)
    context = {
        "blind": which == "blind",
        "plot": pictures.cost_plot(standings.rows),
        "bargains": bargains(standings.rows),
        "head_to_head": pictures.head_to_head(standings.rows),
        "routes": rival_routes(request.user),
        "latest_requests": LATEST_REQUESTS,
    }
    return render(request, "rankings/mine.html", _table(board, standings) | context)


@require_safe
def export(request: HttpRequest) -> HttpResponse:
    return exports.csv_response(board_to_show(None).standings().rows, exports.PUBLIC, "leaderboard.csv")


@require_safe
@login_required
def export_mine(request: UserRequest) -> HttpResponse:
    standings = board_to_show(request.user).standings(_which_picks(request))
    return exports.csv_response(standings.rows, exports.PERSONAL, "my-leaderboard.csv")


def _which_picks(request: HttpRequest) -> str:
    return "all" if request.GET.get("blind", "") in ("", "0") else "blind"


def _nothing_new(request: HttpRequest, board: Leaderboard) -> bool:
    """A page that is waiting for a refit asks again, naming the fit that it shows."""
    return "HX-Request" in request.headers and board.is_behind and request.GET.get("fit") == _fit_id(board)


def _fit_id(board: Leaderboard) -> str:
    return f"{board.fitted_at.timestamp() if board.fitted_at else 0}"


def _table(board: Leaderboard, standings: Standings) -> dict[str, Any]:
    axis = pictures.RatingAxis(standings.rows) if standings.rows else None
    return {
        "board": board,
        "fit_id": _fit_id(board),
        "standings": standings,
        "axis": axis,
        "lines": [(row, *axis.interval(row)) for row in standings.rows] if axis else [],
        "enough": ENOUGH_CONTESTS,
    }
