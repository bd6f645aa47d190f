// Windows. A slot is an entry of a module's table of imported addresses.
#include <windows.h>
// This one needs the other.
#include <psapi.h>

#include <memory>
#include <string>
#include <vector>

#include "imports/format.hpp"

namespace tc::imports {
namespace {

std::vector<HMODULE> loaded_modules() {
  std::vector<HMODULE> modules;
  for (DWORD bytes = sizeof(HMODULE); bytes > modules.size() * sizeof(HMODULE);) {
    modules.resize(2 * bytes / sizeof(HMODULE));
    const auto room = static_cast<DWORD>(modules.size() * sizeof(HMODULE));
    if (!K32EnumProcessModules(GetCurrentProcess(), modules.data(), room, &bytes)) return {};
  }
  return modules;
}

// Any library may export a function called `log`, and only these have C's.
bool is_c_library(const char* name) {
  return _strnicmp(name, "api-ms-win-crt-math-", 20) == 0 || _stricmp(name, "ucrtbase.dll") == 0;
}

void visit_module(char* image, const std::function<void(const Slot&)>& visit) {
  const auto* const start = reinterpret_cast<const IMAGE_DOS_HEADER*>(image);
  const auto* const headers = reinterpret_cast<const IMAGE_NT_HEADERS*>(image + start->e_lfanew);
  const DWORD imports = headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress;
  if (!imports) return;
  for (auto* entry = reinterpret_cast<const IMAGE_IMPORT_DESCRIPTOR*>(image + imports); entry->Name; ++entry) {
    if (!entry->OriginalFirstThunk || !is_c_library(image + entry->Name)) continue;
    char path[MAX_PATH] = {};
    GetModuleFileNameA(reinterpret_cast<HMODULE>(image), path, MAX_PATH);
    auto** place = reinterpret_cast<void**>(image + entry->FirstThunk);
    auto* name = reinterpret_cast<const ULONGLONG*>(image + entry->OriginalFirstThunk);
    for (; *name; ++name, ++place) {
      if (IMAGE_SNAP_BY_ORDINAL(*name)) continue;
      visit({path, reinterpret_cast<const IMAGE_IMPORT_BY_NAME*>(image + *name)->Name, image, place, true, false});
    }
  }
}

}  // namespace

// Nothing says whether a module has been loaded again in its old place, so all count as new.
bool visit_slots(bool, const std::function<void(const Slot&)>& visit) {
  for (const HMODULE listed : loaded_modules()) {
    HMODULE module = nullptr;
    const auto* const address = reinterpret_cast<const char*>(listed);
    if (!listed || !GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, address, &module)) continue;
    const std::unique_ptr<HINSTANCE__, decltype(&FreeLibrary)> held(module, FreeLibrary);
    visit_module(reinterpret_cast<char*>(module), visit);
  }
  return true;
}

bool is_as_loaded(const Slot&) { return true; }

bool write_slot(const Slot& slot, void* function) {
  MEMORY_BASIC_INFORMATION page;
  if (!VirtualQuery(slot.place, &page, sizeof page)) return false;
  // A thread may be running code in the same page.
  const bool has_code = page.Protect & (PAGE_EXECUTE_READ | PAGE_EXECUTE_READWRITE | PAGE_EXECUTE_WRITECOPY);
  DWORD former;
  if (!VirtualProtect(slot.place, sizeof function, has_code ? PAGE_EXECUTE_READWRITE : PAGE_READWRITE, &former))
    return false;
  __atomic_store_n(slot.place, function, __ATOMIC_RELEASE);
  VirtualProtect(slot.place, sizeof function, former, &former);
  return true;
}

// With the places in which Python looks for the libraries that a module needs.
void load_library(const char* path, int) {
  std::wstring wide(static_cast<std::size_t>(MultiByteToWideChar(CP_UTF8, 0, path, -1, nullptr, 0)), 0);
  MultiByteToWideChar(CP_UTF8, 0, path, -1, wide.data(), static_cast<int>(wide.size()));
  LoadLibraryExW(wide.c_str(), nullptr, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS | LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR);
}

// These serve only the bundled LAPACK, which Windows does without.
void* load_privately(const char*, const std::vector<const char*>&) { return nullptr; }
void visit_all_slots(void*, const std::function<void(const Slot&)>&) {}
void* find(void*, const char*) { return nullptr; }
void* find_import(void*, const char*) { return nullptr; }

}  // namespace tc::imports
