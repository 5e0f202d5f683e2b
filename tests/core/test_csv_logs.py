"""Loggers' CSV: the names and styles of time, and latitudes and longitudes."""

import pytest

from trackwright import TrackwrightError
from trackwright.formats.tables.log_csv import read_log

MAY = 1_717_164_309  # 2024-05-31T14:05:09Z


def column(text, name):
    return read_log(text.encode()).columns[name].tolist()


@pytest.mark.parametrize(
    "name",
    [
        *("time_s", "SessionTime", "SESSIONTIME", "Time Stamp", "GPS Time", "utc", "datetime"),
        *("t_sec", "sim time", "Lap Time", "Time (UTC)", "seconds_elapsed", "Time [hh:mm:ss]"),
    ],
)
def test_names_for_time(name):
    assert column(f"{name},x,y\n1,0,0\n2.5,1,1\n", "t") == [1, 2.5]


@pytest.mark.parametrize(
    ("header", "time"),
    [("utc,time", 2), ("timestamp,time_utc", 1), ("lap time,SessionTime", 2), ("timestamp,t", 2)],
)
def test_of_several_times_the_earliest_in_the_list_is_read(header, time):
    assert column(f"{header},x,y\n1,2,0,0\n", "t") == [time]


@pytest.mark.parametrize(
    ("cells", "times"),
    [
        (["0:59.5", "1:00.25"], [59.5, 60.25]),
        (["1:59:59", "2:00:00,5"], [7199, 7200.5]),
        (["23:59:59.5", "00:00:00.5"], [86_399.5, 86_400.5]),
        (["2024-05-31T14:05:09Z", "2024-05-31 16:05:09.5+02:00"], [MAY, MAY + 0.5]),
        (["2024/05/31 14:05:09"], [MAY]),
        *(([f"{MAY}{'0' * zeros}"], [MAY]) for zeros in (0, 3, 6, 9)),
        ([f"1405{s}" for s in range(54, 60)] + ["140600"], list(range(50_754, 50_761))),
        (["0", "50", "100", "150"], [0, 50, 100, 150]),
    ],
)
def test_styles_of_time(cells, times):
    text = "time;x;y\n" + "".join(f"{cell};1;2\n" for cell in cells)
    assert column(text, "t") == pytest.approx(times, rel=0, abs=1e-6)


@pytest.mark.parametrize(
    "text",
    [
        "t,lat,lon,ele\n0,-33.5,-70.25,12",
        "t,GPS Latitude,GPS Longitude,GPS Altitude,Lat,Long\n0,-33.5,-70.25,12,0.1,0.2",
        "t,Latitude (deg),Longitude (°),Alt (m),X (g),Y (g)\n0,-33.5,-70.25,12,0,1",
        "t,lng,lat,alt\ns,deg,deg,m\n0,-70.25,-33.5,12",
        "t,lat,long,alt\n0:00,33.5° S,W 70.25,12",
        "t,lat,N/S,lon,E/W,alt\n0,33.5,S,70.25,W,12",
        "t,lat,lon,alt\n0,,,\n1,0,0,0\n2,-33.5,-70.25,12",
    ],
)
def test_latitudes_and_longitudes(text):
    found = [column(text, name) for name in ("latitude", "longitude", "z")]
    assert found == [[-33.5], [-70.25], [12]]


def test_x_and_y_come_before_degrees():
    assert set(read_log(b"t,lat,lon,alt,x,y\n0,no fix,,9,1,2\n").columns) == {"t", "x", "y"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("t,lat,lon\n0,5026.232,558.284", "row 2 has latitude 5026.232 .* degrees and minutes"),
        ("t,lat,lon\n0,504372000,59714000", "row 2 .* scaled"),
        ("t,lat,lon\n0,50°26'14N,5°58'17E\n1,2,3", "row 2, latitude .* degrees and minutes"),
        ("t,lat,lon\n0,50.4E,5.9N", "row 2, latitude has '50.4E'"),
        ("t,lat,lon\n0,,\n1,0,0", "no row has both"),
        ("lat,lon\n50.4,5.9", "names no t column"),
        ("t,x,y\n01/02/2024 10:00:00,1,2", "row 2, the time '01/02/2024 10:00:00'"),
        ("lap time,x,y\n92.1,0,0\n92.1,1,1", "'lap time', stops or starts again in row 3"),
        ("time (h),x,y\n0,0,0", "unknown unit 'h'"),
    ],
)
def test_what_is_not_read_is_named(text, cause):
    with pytest.raises(TrackwrightError, match=cause):
        read_log(text.encode())
