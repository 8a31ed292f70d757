"""REAPER's scripting API, over real Lua 5.4. Any misuse fails the test, even if the script catches it."""

import time
from pathlib import Path

from lupa import lua54

from doubles.reaper_project import MediaItem, MediaItem_Take, MediaTrack, PCM_source, ReaProject, guid
from doubles.signatures import check_reaper_call


class Api:
    def __init__(self, host):
        self.host, self.refresh_depth, self.undo_open = host, 0, False

    def _project(self, project):
        return project or self.host.project

    def _changing(self):
        assert self.undo_open, "a change was made outside an undo block"

    def _get_set(self, owner, key, value, is_set):
        assert key in owner.values or key.startswith("P_EXT:"), key
        if is_set:
            self._changing()
            owner.values[key] = value
        return True, owner.values.get(key, "")

    def _set_number(self, owner, key, value):
        assert key in owner.values, key
        # The self-test plays the editor, in a tab of its own.
        assert self.undo_open or self.host.project is not self.host.tabs[0]
        owner.values[key] = float(value)
        return True

    SetMediaItemInfo_Value = SetMediaItemTakeInfo_Value = _set_number
    GetSetMediaTrackInfo_String = GetSetMediaItemTakeInfo_String = _get_set

    def GetSetMediaItemInfo_String(self, item, key, value, is_set):
        return (True, item.guid) if key == "GUID" else self._get_set(item, key, value, is_set)

    def GetMediaItemInfo_Value(self, owner, key):
        return float(owner.values[key])

    GetMediaItemTakeInfo_Value = GetMediaItemInfo_Value

    def GetMediaTrackInfo_Value(self, track, key):
        tab = next(tab for tab in self.host.tabs if track in tab.tracks)
        return tab.tracks.index(track) + 1.0 if key == "IP_TRACKNUMBER" else track.values[key]

    def EnumProjects(self, index):
        assert index == -1
        return self.host.project, self.host.project.path

    def ValidatePtr2(self, project, handle, kind):
        return kind == f"{type(handle).__name__}*" and self.host.is_alive(handle)

    def InsertTrackAtIndex(self, index, want_defaults):
        self._changing()
        self.host.project.tracks.insert(index, MediaTrack())

    def AddMediaItemToTrack(self, track):
        self._changing()
        self.host.project.items.append(MediaItem(track))
        return self.host.project.items[-1]

    def DeleteTrackMediaItem(self, track, item):
        self._changing()
        assert item.track is track
        self.host.project.items.remove(item)
        return True

    def MoveMediaItemToTrack(self, item, track):
        item.track = track
        return True

    def AddTakeToMediaItem(self, item):
        item.takes.append(MediaItem_Take())
        return item.takes[-1]

    def SetActiveTake(self, take):
        next(item for item in self.host.project.items if take in item.takes).take = take

    def PCM_Source_CreateFromFile(self, path):
        return PCM_source(path) if Path(path).is_file() else None

    def SetMediaItemTake_Source(self, take, source):
        take.source = source
        return True

    def PCM_Source_Destroy(self, source):
        assert all(take.source is not source for item in self.host.project.items for take in item.takes)
        source.destroyed = True

    def PCM_Source_BuildPeaks(self, source, mode):
        source.peak_steps.append(mode)
        return int(len(source.peak_steps) < 3)

    def Undo_BeginBlock2(self, project):
        assert project is self.host.project
        self.undo_open = True

    def Undo_EndBlock2(self, project, label, flags):
        assert (self.undo_open, flags) == (True, -1)
        self.undo_open = False
        project.add_undo_point(label)

    def PreventUIRefresh(self, change):
        self.refresh_depth += change

    def Undo_CanRedo2(self, project):
        return project.history[project.position + 1][0] if project.history[project.position + 1 :] else None

    def SetProjExtState(self, project, section, key, value):
        assert key, "an empty key erases the whole section"
        project.extended[section, key] = value
        return 1

    def SetExtState(self, section, key, value, persist):
        self.host.extended[section, key] = value

    def Main_OnCommand(self, command, flag):
        assert command == 41929
        self.host.open_tab()

    def GetUserInputs(self, title, count, captions, defaults):
        assert (count, captions.endswith("separator=\n")) == (1, True)
        return self.host.typed is not None, self.host.typed or ""

    def EnumerateFiles(self, folder, index):
        names = sorted(path.name for path in Path(folder).iterdir() if path.is_file())
        return names[index] if 0 <= index < len(names) else None

    def ExecProcess(self, command, timeout):
        assert timeout == -1, "waiting would freeze the window"
        return self.host.execute(command)

    CountTracks = staticmethod(lambda project: len(project.tracks))
    GetTrack = staticmethod(lambda project, index: project.tracks[index])
    CountMediaItems = staticmethod(lambda project: len(project.items))
    GetMediaItem = staticmethod(lambda project, index: project.items[index])
    GetMediaItemTrack = staticmethod(lambda item: item.track)
    GetActiveTake = staticmethod(lambda item: item.take)
    CountTakes = staticmethod(lambda item: len(item.takes))
    GetTake = staticmethod(lambda item, index: item.takes[index])
    GetMediaItemTake_Source = staticmethod(lambda take: take.source)
    GetMediaSourceFileName = staticmethod(lambda source: source.path)
    GetMediaSourceType = staticmethod(lambda source: "WAVE" if source.path.endswith(".wav") else "VIDEO")
    GetMediaSourceParent = GetParentTrack = staticmethod(lambda handle: None)
    TakeFX_GetCount = TrackFX_GetCount = GetTakeNumStretchMarkers = staticmethod(lambda handle: 0)
    CountTakeEnvelopes = CountTrackEnvelopes = staticmethod(lambda handle: 0)
    UpdateItemInProject = UpdateArrange = MarkProjectDirty = staticmethod(lambda *handle: None)
    GetProjectStateChangeCount = staticmethod(lambda project: project.change_count)
    TimeMap_curFrameRate = staticmethod(lambda project: (24.0, False))
    GetProjectTimeOffset = staticmethod(lambda project, round_to_frame: 0.0)
    ColorToNative = staticmethod(lambda red, green, blue: red | green << 8 | blue << 16)
    GetAppVersion = staticmethod(lambda: "7.77/linux-x86_64")
    GetOS = staticmethod(lambda: "Other")
    genGuid = staticmethod(lambda text: guid())
    time_precise = staticmethod(time.monotonic)

    def GetProjExtState(self, project, section, key):
        return int((section, key) in project.extended), project.extended.get((section, key), "")

    def GetExtState(self, section, key):
        return self.host.extended.get((section, key), "")

    def DeleteExtState(self, section, key, persist):
        self.host.extended.pop((section, key), None)

    def CountSelectedMediaItems(self, project):
        return sum(item.selected for item in self._project(project).items)

    def GetSelectedMediaItem(self, project, index):
        return [item for item in self._project(project).items if item.selected][index]

    def GetSet_LoopTimeRange2(self, project, is_set, is_loop, start, end, seek):
        return self._project(project).time_selection

    def GetCursorPositionEx(self, project):
        return self._project(project).cursor

    def ShowMessageBox(self, message, title, kind):
        self.host.boxes.append(message)
        return 1

    def ShowConsoleMsg(self, text):
        self.host.console += text

    def Help_Set(self, text, is_temporary):
        self.host.status = text

    def AddRemoveReaScript(self, add, section, path, commit):
        self.host.registered.append(Path(path).name)
        return len(self.host.registered)

    def set_action_options(self, flags):
        self.host.toggled = bool(flags & 4)


class Script:
    """A running script: a Lua of its own, and the functions that it has deferred."""

    def __init__(self, host, path):
        self.deferred, self.at_exit, self._host = [], [], host
        lua = lua54.LuaRuntime(unpack_returned_tuples=True, attribute_filter=self._no_attributes)
        functions = {
            name: getattr(host.api, name)
            for name in dir(host.api)
            if name[0] != "_" and callable(getattr(host.api, name))
        }
        functions |= {"defer": self.deferred.append, "atexit": self.at_exit.append}
        lua.globals().reaper = lua.table_from(
            {name: self._checked(name, function) for name, function in functions.items()}
        )
        lua.globals().dofile(str(path))
        self._lua = lua

    @staticmethod
    def _no_attributes(handle, name, is_setting):
        raise AttributeError("REAPER's handles are opaque")

    def _checked(self, name, function):
        def call(*arguments):
            try:
                check_reaper_call(name, arguments)
                assert name == "ValidatePtr2" or all(map(self._host.is_alive, arguments)), (
                    f"{name} was given a stale handle"
                )
                return function(*arguments)
            except Exception as misuse:
                self._host.misuses.append(f"{name}: {misuse!r}")
                raise

        return call

    def end(self):
        self.deferred.clear()
        for function in self.at_exit:
            function()


class Reaper:
    def __init__(self, scripts, document=""):
        self.folder, self.api, self.tabs, self.scripts = scripts, Api(self), [], []
        self.extended, self.boxes, self.misuses, self.registered = {}, [], [], []
        self.console, self.status, self.typed, self.toggled = "", "", None, False
        self.execute = lambda command: None
        self.open_tab(document)

    def open_tab(self, document=""):
        self.project = ReaProject(document)
        self.tabs.append(self.project)

    def is_alive(self, handle):
        match handle:
            case ReaProject():
                return handle in self.tabs
            case MediaTrack():
                return any(handle in tab.tracks for tab in self.tabs)
            case MediaItem():
                return any(handle in tab.items for tab in self.tabs)
            case MediaItem_Take():
                return any(handle in item.takes for tab in self.tabs for item in tab.items)
        return not getattr(handle, "destroyed", False)

    def start(self, action):
        self.scripts.append(
            Script(self, action if isinstance(action, Path) else self.folder / f"foleyd - {action}.lua")
        )
        return self.scripts[-1]

    def tick(self):
        for script in self.scripts:
            for _ in range(len(script.deferred)):
                script.deferred.pop(0)()
        assert (self.misuses, self.api.undo_open, self.api.refresh_depth) == ([], False, 0)
        time.sleep(0.003)

    def until(self, condition):
        deadline = time.monotonic() + 120
        while self.tick() or not condition():
            assert time.monotonic() < deadline, (self.status, self.boxes)

    def run(self, action, meanwhile=lambda: None):
        """Returns the message that the action left in a box, if any."""
        script = self.start(action)
        meanwhile()
        self.until(lambda: not script.deferred)
        self.scripts.remove(script)
        return self.boxes.pop() if self.boxes else None
